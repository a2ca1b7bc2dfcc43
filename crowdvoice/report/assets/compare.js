// Items side by side over their common period, or split by a column.
"use strict";

const Z = 1.96;
const [MAX_GROUPS, LISTED_ITEMS, CHARTED_THEMES] = [8, 200, 10];
const form = document.getElementById("choices");
const HANDFUL = Number(form.dataset.handful);

const percent = (share) => `${(100 * share).toFixed(share > 0 && share < 0.095 ? 1 : 0)}%`;
const reviewsOf = (filters) => `reviews.html#${toQuery(filters)}`;
const countLink = (count, filters) => element("a", { className: "count", href: reviewsOf(filters) }, number(count));
const note = (...parts) => element("span", { className: "muted interval" }, ...parts);

function wilson(count, size) {
  const centre = (count + Z ** 2 / 2) / (size + Z ** 2);
  const half = (Z * Math.sqrt((count * (size - count)) / size + Z ** 2 / 4)) / (size + Z ** 2);
  return [Math.max(0, centre - half), Math.min(1, centre + half)];
}

/** With no choice made, the domain's two largest items; a lone item gets the largest other. */
function readChoices() {
  const filters = readFilters();
  let items = INDEX.items.filter((item) => filters.item?.split(",").includes(item.item));
  const domain = items[0]?.domain ?? filters.domain ?? DOMAINS[0];
  // Themes belong to a domain, so another's items would seem to have no complaints.
  items = items.filter((item) => item.domain === domain);
  const others = INDEX.items.filter((item) => item.domain === domain && !items.includes(item));
  if (!filters.split && !filters.chosen) items = [...items, ...others].slice(0, Math.max(2, items.length));
  return { domain, items, split: !!filters.split && !!INDEX.by };
}

function listItems({ domain, items }) {
  const wanted = form.elements.find.value.toLowerCase();
  const matching = INDEX.items.filter((item) => item.domain === domain && item.name.toLowerCase().includes(wanted));
  const listed = new Set([...matching.slice(0, LISTED_ITEMS), ...items]);
  document.getElementById("choice-list").replaceChildren(...[...listed].map((item) => element(
    "label", { className: "check" },
    element("input", { type: "checkbox", name: "item", value: item.item, checked: items.includes(item) }),
    `${cut(item.name, 48)} `, element("span", { className: "muted" }, number(item.reviews)),
  )));
}

/** From the latest first review to the earliest last one. Rows are newest first. */
function commonPeriod(items) {
  const dated = items.map(({ item }) => selectRows({ item }).map((row) => INDEX.day[row]).filter((day) => day !== null));
  if (items.length < 2) return { filters: {}, text: "All dates." };
  if (dated.some((days) => !days.length)) return { filters: {}, text: "Not every item has dates, so all reviews are compared." };
  const [first, last] = [Math.max(...dated.map((days) => days.at(-1))), Math.min(...dated.map((days) => days[0]))];
  if (first > last) return { filters: {}, text: "These items share no period, so all dates are compared. Time may explain a gap." };
  return { filters: { from: dateOf(first), to: dateOf(last) }, text: `Their common period: ${dateOf(first)} to ${dateOf(last)}.` };
}

function makeGroups({ domain, items, split }, period) {
  const scopes = items.map((item) => ({ name: item.name, filters: { item: item.item, ...period } }));
  if (!split) return scopes.map((scope) => measure(scope, selectRows(scope.filters)));
  const groups = (scopes.length ? scopes : [{ filters: { domain } }]).flatMap(({ name, filters }) => {
    const byValue = Map.groupBy(selectRows(filters), (row) => INDEX.splits[INDEX.split[row]]);
    return [...byValue].map(([by, rows]) => measure({ name: scopes.length > 1 ? `${cut(name, 24)}: ${by}` : by, filters: { ...filters, by } }, rows));
  });
  return groups.sort((a, b) => b.rows.length - a.rows.length);
}

function measure(scope, rows) {
  const complaints = INDEX.themes.map(() => 0);
  for (const row of rows) for (const mark of marksOf(row)) complaints[mark >> 1] += mark % 2;
  return { ...scope, rows, analysed: rows.filter(isAnalysed).length, complaints };
}

function ratingCell({ rows }, scale) {
  const ratings = rows.filter((row) => INDEX.rating[row] !== null && INDEX.scale[row]).map((row) => (scale * INDEX.rating[row]) / INDEX.scale[row]);
  if (!ratings.length) return [];
  const mean = ratings.reduce((sum, each) => sum + each, 0) / ratings.length;
  const half = Z * Math.sqrt(ratings.reduce((sum, each) => sum + (each - mean) ** 2, 0) / (ratings.length - 1) / ratings.length);
  const interval = ratings.length >= HANDFUL ? [note(`${(mean - half).toFixed(2)} to ${(mean + half).toFixed(2)}`)] : [];
  return [element("strong", {}, mean.toFixed(2)), ...interval];
}

const complaintFilters = (group, at) => ({ ...group.filters, theme: INDEX.themes[at].theme_id, sentiment: "negative" });

function complaintCell(group, at) {
  const [count, size] = [group.complaints[at], group.analysed];
  if (!size) return [note("not analysed")];
  const link = countLink(count, complaintFilters(group, at));
  if (size < HANDFUL) return [link, ` of ${size}`, note("too few")];
  return [element("strong", {}, percent(count / size)), " (", link, ")", note(wilson(count, size).map(percent).join(" to "))];
}

function showTable(groups, themes) {
  const scale = groups.flatMap((group) => group.rows).reduce((most, row) => Math.max(most, INDEX.scale[row]), 0);
  const line = (name, cellOf) => element("tr", {}, element("th", { scope: "row" }, name), ...groups.map((group) => element("td", { className: "figure" }, ...cellOf(group))));
  document.getElementById("table").replaceChildren(
    element("tr", {}, element("td", {}), ...groups.map((group) => element("th", { scope: "col", className: "figure" }, cut(group.name, 48)))),
    line("Reviews", (group) => [countLink(group.rows.length, group.filters), note(countLink(group.analysed, { ...group.filters, analysed: "yes" }), " analysed")]),
    ...(scale ? [line(`Mean rating, of ${scale}`, (group) => ratingCell(group, scale))] : []),
    ...themes.map((at) => line(INDEX.themes[at].theme, (group) => complaintCell(group, at))),
  );
}

function showChart(groups, themes) {
  const chart = document.getElementById("shares");
  chart.hidden = !groups.length || !themes.length;
  if (chart.hidden) return;
  chart.style.height = `${110 + themes.length * (20 + 9 * groups.length)}px`;
  const traces = groups.map((group, place) => {
    const shares = themes.map((at) => group.complaints[at] / group.analysed);
    const bounds = themes.map((at) => wilson(group.complaints[at], group.analysed));
    const reach = (end) => bounds.map((each, at) => Math.abs(each[end] - shares[at]));
    const offset = (0.7 * (place + 0.5)) / groups.length - 0.35;
    const error_x = { array: reach(1), arrayminus: reach(0), width: 0 };
    const hovertemplate = `%{x:.1%} of ${number(group.analysed)} analysed`;
    return { name: plain(cut(group.name, 32)), mode: "markers", marker: { size: 9 }, x: shares, y: themes.map((_, at) => at + offset), error_x, hovertemplate };
  });
  const yaxis = { autorange: "reversed", showgrid: false, tickvals: [...themes.keys()], ticktext: themes.map((at) => plain(INDEX.themes[at].theme)) };
  const linkOf = (point) => reviewsOf(complaintFilters(groups[point.curveNumber], themes[point.pointIndex]));
  drawChart("shares", traces, { xaxis: { tickformat: "~%", rangemode: "tozero" }, yaxis }, linkOf);
}

function describeCoverage(groups, themes) {
  if (!groups.some((group) => group.analysed)) return "None of these reviews was analysed, so their complaints are unknown.";
  const few = groups.filter((group) => group.analysed < HANDFUL).map((group) => cut(group.name, 48));
  return [
    groups.some((group) => group.analysed < group.rows.length) && "Percentages cover only the reviews analysed, and the others may say something else. Mean ratings cover all.",
    few.length && `Too few were analysed to compare: ${few.join(", ")}.`,
    !themes.length && "No complaint was found in those analysed.",
  ].filter(Boolean).join(" ");
}

function show() {
  const choices = readChoices();
  const period = commonPeriod(choices.items);
  const all = makeGroups(choices, period.filters);
  const groups = all.slice(0, MAX_GROUPS);
  const weight = (at) => groups.reduce((sum, group) => sum + group.complaints[at] / Math.max(group.analysed, HANDFUL), 0);
  const themes = [...INDEX.themes.keys()].filter(weight).sort((a, b) => weight(b) - weight(a));
  const limit = all.length > groups.length ? ` Showing ${groups.length} of ${number(all.length)} groups.` : "";
  document.getElementById("scope").textContent = groups.length ? period.text + limit : "Choose the items to compare.";
  document.getElementById("comparison").hidden = !groups.length;
  document.getElementById("coverage").textContent = describeCoverage(groups, themes);
  showTable(groups, themes);
  showChart(groups.filter((group) => group.analysed >= HANDFUL), themes.slice(0, CHARTED_THEMES));
}

function showAll() {
  const choices = readChoices();
  fillSelect(form.elements.domain, DOMAINS.map((name) => [name, name]), choices.domain);
  form.elements.split.checked = choices.split;
  listItems(choices);
  show();
}

form.addEventListener("submit", (event) => event.preventDefault());
form.elements.find.addEventListener("input", () => listItems(readChoices()));
form.addEventListener("change", ({ target }) => {
  if (target.name === "find") return;
  const given = new FormData(form);
  const chosen = target.name === "domain" ? {} : { item: given.getAll("item").join(","), chosen: "yes" };
  // Not by the fragment's own event, which would rebuild the list under the keyboard's focus.
  history.replaceState(null, "", `#${toQuery({ domain: given.get("domain"), split: given.get("split"), ...chosen })}`);
  (target.name === "domain" ? showAll : show)();
});
addEventListener("hashchange", showAll);
showAll();
form.inert = false;
