// The review browser. Its filters are the address's fragment, so that every count can link here.
"use strict";

const [PAGE, MOST_RATINGS] = [25, 30];
// These name one review's words, and any change to the controls leaves that review.
const OF_ONE_REVIEW = ["review", "row", "field", "start", "end"];
const form = document.getElementById("filters");
const [found, coverage, saved, results, more, downloadButton] = ["found", "coverage", "saved", "results", "more", "download"].map((id) => document.getElementById(id));
let view;
// The control whose edits the latest entry of the history holds.
let edited;

const shareOf = (row) => (INDEX.rating[row] === null ? null : INDEX.rating[row] / (INDEX.scale[row] ?? 1));
/** For each order, a row's key, the least first. A row with none comes last. */
const ORDERS = new Map(Object.entries({
  oldest: (row) => INDEX.day[row],
  lowest: shareOf,
  highest: (row) => shareOf(row) && -shareOf(row),
  credible: (row) => INDEX.credibility[row] && -INDEX.credibility[row],
  language: (row) => LANGUAGES.names[LANGUAGES.codes[row]],
  // The table of points has the commonest complaints first.
  point: (row) => pointsOf(row)[0] ?? null,
}));

function sorted(rows, keyOf) {
  const keyed = rows.map((row) => [keyOf(row), row]);
  const byKey = ([a], [b]) => (a === null) - (b === null) || (a > b) - (a < b);
  return keyed.sort(byKey).map(([, row]) => row);
}

const RATINGS = (() => {
  const examples = new Map();
  INDEX.rating.forEach((rating, row) => rating !== null && examples.size <= MOST_RATINGS && examples.set(ratingKey(row), row));
  const each = examples.size > MOST_RATINGS ? [] : sorted([...examples.values()], shareOf);
  const sides = examples.size ? [_("Low"), _("High")] : [_("Negative"), _("Positive")];
  return [["low", sides[0]], ["high", sides[1]], ...each.map((row) => [ratingKey(row), ratingName(INDEX.rating[row], INDEX.scale[row])])];
})();

const byName = (a, b) => a[1].localeCompare(b[1], LANGUAGE, { numeric: true });

function showFilters(filters) {
  const chosen = INDEX.items.filter((item) => filters.item?.split(",").includes(item.item));
  const domain = filters.domain ?? chosen[0]?.domain;
  const within = (list) => list.filter((each) => !domain || each.domain === domain);
  const label = (name, each) => (domain || DOMAINS.length < 2 ? name : `${name} (${each.domain})`);
  const choices = {
    domain: DOMAINS.map((name) => [name, name]),
    item: within(INDEX.items).map((item) => [item.item, label(item.short_name, item)]).sort(byName),
    theme: within(INDEX.themes).map((theme) => [theme.theme_id, label(theme.theme, theme)]),
    point: within(INDEX.points).map((each) => [each.point_id, label(`${signOf(each.sentiment)} ${each.point}`, each)]),
    rating: RATINGS,
  };
  for (const [column, { values, short_names }] of SPLITS) {
    choices[SPLIT_PREFIX + column] = values.map((value, at) => [value, short_names[at]]).sort(byName);
  }
  if (chosen.length > 1) choices.item.unshift([filters.item, chosen.map((item) => item.short_name).join(", ")]);
  // A date that is being typed stays as it is, even while it comes before the other.
  for (const field of [...form.elements].filter((each) => each !== edited || each.type !== "date")) {
    const value = filters[field.name] ?? "";
    if (field.name in choices) fillSelect(field, [["", _("Any")], ...choices[field.name]], value);
    else if (field.value !== value) field.value = value;
  }
}

/** The `rows` that pass the filters, and the `base` that a theme, a point or a sentiment picks them from. */
async function findRows(filters) {
  const named = filters.review ? await findReview(filters) : [];
  if (named.length) return { rows: named, base: named };
  const base = await search(selectRows({ ...filters, theme: "", point: "", sentiment: "" }), filters);
  const rows = base.filter(opinionTest(filters));
  return { rows: ORDERS.has(filters.order) ? sorted(rows, ORDERS.get(filters.order)) : rows, base, isGone: !!filters.review };
}

function describeCoverage({ sentiment, analysed, ...filters }, base) {
  const theme = filters.theme || filters.point;
  const size = base.filter(sentiment && !theme ? (row) => INDEX.positive[row] !== null : isAnalysed).length;
  const [count, others] = [number(size), number(base.length - size)];
  if (!theme && !sentiment) return size < base.length && !analysed ? _("Analysed: %(count)s. Not analysed: %(others)s.", { count, others }) : "";
  const rest = size < base.length ? ` ${_("That leaves out %(others)s not analysed, which may say the same.", { others })}` : "";
  return _("Out of %(reviews)s analysed, which means that a model read the text.", { reviews: reviewCount(size).join("") }) + rest;
}

/** The filters that no control shows. */
function describeHidden({ odd, spanning, unexplained, point, also }) {
  return [
    odd && _("the text disagrees with the reviewer's verdict"),
    spanning && _("items reviewed in both periods"),
    unexplained && _("negative, and no problem explains it"),
    point && also && _("also says “%(point)s”", { point: INDEX.points[pointNumber(also)].point }),
  ].filter(Boolean).map((note) => ` · ${note}`);
}

/** Starts a view of the address, unless it has one. Its `finding` gives only finished results. */
function follow() {
  if (view?.hash === location.hash && !view.hasFailed) return;
  const [{ filters, notices }, place] = [readFilters(), history.state];
  const mine = (view = { hash: location.hash, filters, notices, finding: findRows(filters) });
  showFilters(filters);
  showNotices(notices);
  showFailure(null);
  found.textContent = filters.q ? _("Searching…") : _("Loading…");
  for (const part of [coverage, saved, results]) part.replaceChildren();
  more.hidden = true;
  showMore(mine, place?.shown ?? PAGE).then(() => mine === view && restorePlace(place));
}

async function showMore(mine, count = PAGE) {
  const start = results.childElementCount;
  try {
    const { rows, base, isGone } = await mine.finding;
    const page = rows.slice(start, start + count);
    await loadTexts(page);
    if (mine !== view || start !== results.childElementCount) return;
    const filters = isGone ? { ...mine.filters, field: "" } : mine.filters;
    if (isGone) showNotices([...mine.notices, _("The review %(id)s is not in this report, so all are shown.", { id: filters.review })]);
    found.replaceChildren(...reviewCount(rows.length, element("strong", {}, number(rows.length))), ...describeHidden(filters));
    coverage.textContent = describeCoverage(filters, base);
    results.append(...page.map((row) => card(row, filters)));
    more.hidden = results.childElementCount >= rows.length;
    remember({ shown: Math.max(start + count, PAGE) });
  } catch (error) {
    if (mine === view) fail(error);
  }
}

function fail(error) {
  view.hasFailed = true;
  saved.textContent = "";
  if (!results.childElementCount) found.textContent = "";
  showFailure(error.message);
}

/** Of what the controls say at this moment, even if its search is unfinished or they then change. */
async function download() {
  follow();
  if (form.elements.q.value !== (view.filters.q ?? "")) applyFilters(form.elements.q);
  const mine = view;
  saved.textContent = _("Preparing the file…");
  const { rows } = await mine.finding;
  await saveAsCsv(rows);
  const reviews = reviewCount(rows.length).join("");
  saved.textContent = mine === view ? _("The file has %(reviews)s.", { reviews }) : _("The file has %(reviews)s, by the filters as they were when you asked for it.", { reviews });
}

function applyFilters(field) {
  const filters = { ...view.filters, ...Object.fromEntries(new FormData(form)) };
  const cleared = { domain: ["item", "theme", "point", "also"], point: ["also"] }[field.name] ?? [];
  for (const name of [...cleared, ...OF_ONE_REVIEW]) filters[name] = "";
  const address = `#${toQuery(filters)}`;
  // A date changes with each key that is typed into it, and all those are one step.
  if (field === edited && field.type === "date") history.replaceState(null, "", address);
  else if (address !== (location.hash || "#")) history.pushState(null, "", address);
  edited = field;
  follow();
}

form.addEventListener("change", ({ target }) => {
  const isUnfinished = target.type === "date" && target.value.startsWith("0");
  if (!isUnfinished) applyFilters(target);
});
form.addEventListener("focusout", () => { edited = null; });
form.addEventListener("submit", (event) => {
  event.preventDefault();
  applyFilters(form.elements.q);
});
more.addEventListener("click", () => showMore(view));
downloadButton.addEventListener("click", () => download().catch(fail));
// The controls are not printed, so the paper says what they hold.
addEventListener("beforeprint", () => {
  const shown = (field) => field.selectedOptions?.[0].text ?? field.value;
  const set = [...form.elements].filter((field) => field.value).map((field) => `${field.parentElement.firstChild.data.trim()}${_(": ")}${shown(field)}`);
  const rest = more.hidden ? [] : [_("These are the first %(count)s.", { count: results.childElementCount })];
  document.getElementById("printed").textContent = [...set, ...rest].join(" · ");
});
addEventListener("hashchange", () => {
  edited = null;
  follow();
});
follow();
form.inert = downloadButton.disabled = false;
