// Chooses what Compare shows: items, or a column's values within all items or the chosen ones.
"use strict";

const [FIRST_GROUPS, MOST_GROUPS, MOST_LISTED] = [5, 100, 300];
// Items are compared over their common period unless that leaves one with fewer reviews than this.
const ENOUGH_IN_COMMON = 100;
const form = document.getElementById("choices");
const fieldset = (name) => form.elements[`${name}s`];
let choices;

/** A split's values among these rows, the largest first, each with its own rows. */
function valuesAmong(split, rows) {
  const found = [...Map.groupBy(rows, (row) => split.codes[row])];
  const values = found.map(([code, own]) => ({ key: split.values[code], name: split.short_names[code], title: split.names[code], rows: own, size: own.length }));
  return values.sort((a, b) => b.size - a.size);
}

const offeredValues = (split, domain, items) => (split ? valuesAmong(split, selectRows({ domain, item: items.join(",") })) : []);

/** What the address chooses. Until the user has, the largest items or values fill the columns. */
function readChoices() {
  const { filters, notices } = readFilters();
  const named = filters.item?.split(",") ?? [];
  // Points belong to a domain, so another's items would seem to have no problems.
  const domain = INDEX.items.find((item) => named.includes(item.item))?.domain ?? filters.domain ?? DOMAINS[0];
  const items = INDEX.items.filter((item) => item.domain === domain).map((item) => ({ key: item.item, name: item.short_name, title: item.name, size: item.reviews }));
  const split = SPLITS.get(filters.split ?? (items.length < 2 && INDEX.splits[0]?.column));
  const item = items.map(({ key }) => key).filter((key) => named.includes(key));
  if (!split && !filters.chosen) item.push(...items.map(({ key }) => key).filter((key) => !item.includes(key)).slice(0, Math.max(FIRST_GROUPS - item.length, 0)));
  const values = offeredValues(split, domain, item);
  const largest = values.filter(({ key }) => key !== INDEX.notGiven).slice(0, FIRST_GROUPS);
  const value = filters.chosen ? readAddress().getAll("value") : largest.map(({ key }) => key);
  const { rows, common } = filters;
  return { notices, domain, split, rows, common, offered: { item: items, value: values }, ticked: { item, value } };
}

function matching(name) {
  const wanted = form.elements[`find-${name}`].value.trim().toLowerCase();
  return choices.offered[name].filter(({ title }) => title.toLowerCase().includes(wanted));
}

const chosenOf = (name) => choices.offered[name].filter(({ key }) => choices.ticked[name].includes(key));

function listChoices(name) {
  const listed = new Set([...matching(name).slice(0, MOST_LISTED), ...chosenOf(name)]);
  fieldset(name).hidden = choices.offered[name].length < (name === "item" ? 2 : 1);
  fieldset(name).querySelector(".choice-list").replaceChildren(...[...listed].map((each) => element(
    "label", { className: "check", title: each.title },
    element("input", { type: "checkbox", name, value: each.key, checked: choices.ticked[name].includes(each.key) }),
    `${each.name} `, element("span", { className: "muted" }, number(each.size)),
  )));
}

/** From the latest first review to the earliest last one, if there is such a time. Rows are newest first. */
function commonPeriod(scopes) {
  const dated = scopes.map(({ rows }) => rows.map((row) => INDEX.day[row]).filter((day) => day !== null));
  if (scopes.length < 2 || dated.some((days) => !days.length)) return null;
  const [first, last] = [Math.max(...dated.map((days) => days.at(-1))), Math.min(...dated.map((days) => days[0]))];
  const isAmple = dated.every((days) => days.filter((day) => day >= first && day <= last).length >= Math.min(ENOUGH_IN_COMMON, days.length / 2));
  return first > last ? null : { first, last, isAmple };
}

/** The chosen items, or else the whole domain, over the period that `text` describes. */
function makeScopes() {
  const byItem = Map.groupBy(selectRows({ domain: choices.domain }), (row) => INDEX.items[INDEX.item[row]].item);
  const scopes = chosenOf("item").slice(0, MOST_GROUPS).map((item) => ({ ...item, filters: { item: item.key }, rows: byItem.get(item.key) ?? [] }));
  const period = commonPeriod(scopes);
  const isCommon = !!period && (choices.common ? choices.common === "yes" : period.isAmple);
  Object.assign(form.elements.common, { checked: isCommon }).parentElement.hidden = !period;
  if (!scopes.length && choices.split) scopes.push({ filters: { domain: choices.domain }, rows: selectRows({ domain: choices.domain }) });
  const hasDates = scopes.some(({ rows }) => rows.length && INDEX.day[rows[0]] !== null);
  if (!isCommon) return { scopes, text: !hasDates ? "" : scopes.length > 1 ? _("All dates are compared, so time may explain a gap.") : _("All dates") };
  const dates = { from: dateOf(period.first), to: dateOf(period.last) };
  const within = scopes.map((scope) => ({ ...scope, filters: { ...scope.filters, ...dates }, rows: scope.rows.filter((row) => isBetween(row, period.first, period.last)) }));
  return { scopes: within, text: _("Their common period: %(first)s to %(last)s.", { first: dates.from, last: dates.to }) };
}

function splitScope(scope, isNamed) {
  return valuesAmong(choices.split, scope.rows).filter(({ key }) => choices.ticked.value.includes(key)).map((value) => ({
    ...value,
    name: isNamed ? `${scope.name}${_(": ")}${value.name}` : value.name,
    filters: { ...scope.filters, [SPLIT_PREFIX + choices.split.column]: value.key },
  }));
}

function show() {
  const { scopes, text } = makeScopes();
  const groups = choices.split ? scopes.flatMap((scope) => splitScope(scope, scopes.length > 1)) : scopes;
  const isCut = Math.max(groups.length, choices.ticked.item.length) > MOST_GROUPS;
  const limit = isCut ? ` ${_("The table has room for the first %(count)s.", { count: MOST_GROUPS })}` : "";
  const within = choices.split && scopes.length === 1 && scopes[0].name ? `${scopes[0].name} · ` : "";
  document.getElementById("scope").textContent = groups.length ? within + text + limit : _("Choose what to compare.");
  showComparison(groups.slice(0, MOST_GROUPS), choices.rows === "themes" || !INDEX.points.length);
}

function showAll() {
  choices = readChoices();
  const { domain, split, offered } = choices;
  const columns = INDEX.splits.map(({ column, title }) => [column, title]);
  showNotices(choices.notices);
  fillSelect(form.elements.domain, DOMAINS.map((name) => [name, name]), domain);
  fillSelect(form.elements.split, offered.item.length > 1 || !split ? [["", _("Items")], ...columns] : columns, split?.column);
  form.elements.rows.value = choices.rows ?? "";
  fieldset("value").firstElementChild.textContent = split?.title;
  fieldset("item").firstElementChild.textContent = split ? _("Within these items, or all if none is ticked") : _("Items");
  ["item", "value"].forEach(listChoices);
  show();
}

/** In place: a tick is no step in the history, and a return finds the same ticks. */
function record({ domain, split, rows, common, ticked }) {
  const address = new URLSearchParams(toQuery({ domain, split: split?.column, rows, common, item: ticked.item.join(","), chosen: "yes" }));
  for (const value of ticked.value) address.append("value", value);
  history.replaceState(history.state, "", `#${address}`);
}

form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("change", ({ target: { name, value, checked } }) => {
  if (name === "domain" || name === "split") {
    // Only the items that the user ticked go along to other columns.
    const item = name === "split" && readAddress().get("item");
    for (const box of form.querySelectorAll("[type=search]")) box.value = "";
    history.pushState(null, "", `#${toQuery({ domain: form.elements.domain.value, split: form.elements.split.value, rows: choices.rows, item })}`);
    return showAll();
  }
  if (name in choices.ticked) choices.ticked[name] = new FormData(form).getAll(name);
  if (name === "item") {
    choices.offered.value = offeredValues(choices.split, choices.domain, choices.ticked.item);
    listChoices("value");
  }
  if (name === "rows") choices.rows = value;
  if (name === "common") choices.common = checked ? "yes" : "no";
  record(choices);
  show();
});
for (const name of ["item", "value"]) {
  form.elements[`find-${name}`].addEventListener("input", () => listChoices(name));
  for (const button of fieldset(name).querySelectorAll("button")) {
    button.addEventListener("click", () => {
      choices.ticked[name] = button.value === "all" ? matching(name).slice(0, MOST_LISTED).map(({ key }) => key) : [];
      record(choices);
      showAll();
    });
  }
}
addEventListener("hashchange", showAll);
showAll();
form.inert = false;
