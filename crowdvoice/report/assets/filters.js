// Filters, which a page's address holds, and the rows that pass them.
"use strict";

const SPLIT_PREFIX = "by:";
const ratingKey = (row) => `${INDEX.rating[row]}/${INDEX.scale[row] ?? ""}`;
const isDate = (text) => /^\d{4}-\d\d-\d\d$/.test(text) && !Number.isNaN(dayOf(text));
const isItem = (key) => INDEX.items.some((item) => item.item === key);
const readAddress = () => new URLSearchParams(location.hash.slice(1));

/** Whether this report has what a filter names. One that is not listed takes any value. */
function isKnown(name, value) {
  if (name.startsWith(SPLIT_PREFIX)) return !!SPLITS.get(name.slice(SPLIT_PREFIX.length))?.values.includes(value);
  switch (name) {
    case "domain": return DOMAINS.includes(value);
    case "item": return value.split(",").every(isItem);
    case "theme": return INDEX.themes.some((theme) => theme.theme_id === value);
    case "point": case "also": return pointNumber(value) >= 0;
    case "split": return INDEX.splits.some((split) => split.column === value);
    case "from": case "to": return isDate(value);
    case "spanning": return value.split(",").filter(isDate).length === 4;
    default: return true;
  }
}

/** The address's filters, mended where they cannot hold, and `notices` that say how. */
function readFilters() {
  const given = [...readAddress()].filter(([, value]) => value);
  const filters = Object.fromEntries(given.filter((pair) => isKnown(...pair)));
  const stale = given.filter((pair) => !isKnown(...pair)).map((pair) => pair.join(" = "));
  const notices = stale.length ? [_("This link names something that the report does not have, perhaps from an earlier one. That filter is left out: %(filters)s.", { filters: stale.join(", ") })] : [];
  if (filters.from > filters.to) {
    [filters.from, filters.to] = [filters.to, filters.from];
    notices.push(_("The dates are the wrong way round, so they are read as %(first)s to %(last)s.", { first: filters.from, last: filters.to }));
  }
  return { filters, notices };
}

function showNotices(notices) {
  Object.assign(document.getElementById("notice"), { textContent: notices.join(" "), hidden: !notices.length });
}

/** The marks that a theme and a sentiment ask for. */
function wantedMarks({ theme, sentiment }) {
  const praise = 2 * INDEX.themes.findIndex((each) => each.theme_id === theme);
  return { negative: [praise + 1], positive: [praise] }[sentiment] ?? [praise, praise + 1];
}

const wantedPoints = ({ point, also }) => [point, also].filter(Boolean).map(pointNumber);

const isBetween = (row, first, last) => INDEX.day[row] !== null && INDEX.day[row] >= first && INDEX.day[row] <= last;

/** The items with an analysed review in each of two periods, given as four dates. */
function itemsSpanning(dates) {
  const days = dates.split(",").map(dayOf);
  const [before, after] = [0, 2].map((at) => new Set(INDEX.item.filter((_, row) => isAnalysed(row) && isBetween(row, days[at], days[at + 1]))));
  return INDEX.items.map((_, at) => before.has(at) && after.has(at));
}

/** The test for points, a theme and a sentiment. With either of the first, the sentiment is the opinion's. */
function opinionTest(filters) {
  if (filters.point) {
    const points = wantedPoints(filters);
    const hasSentiment = !filters.sentiment || filters.sentiment === INDEX.points[points[0]].sentiment;
    const hasTheme = opinionTest({ theme: filters.theme });
    return (row) => hasSentiment && points.every((point) => pointsOf(row).includes(point)) && hasTheme(row);
  }
  if (!filters.theme) return (row) => !filters.sentiment || INDEX.positive[row] === Number(filters.sentiment === "positive");
  const marks = wantedMarks(filters);
  return (row) => marksOf(row).some((mark) => marks.includes(mark));
}

function ratingTest(rating) {
  const label = ["low", "high"].indexOf(rating);
  return label >= 0 ? (row) => INDEX.label[row] === label : (row) => ratingKey(row) === rating;
}

/** The rows that pass every filter but the search. */
function selectRows(filters) {
  const tests = [];
  const keepItems = (kept) => tests.push((row) => kept[INDEX.item[row]]);
  if (filters.domain) keepItems(INDEX.items.map((item) => item.domain === filters.domain));
  if (filters.item) keepItems(INDEX.items.map((item) => filters.item.split(",").includes(item.item)));
  if (filters.spanning) keepItems(itemsSpanning(filters.spanning));
  for (const [column, { values, codes }] of SPLITS) {
    const code = values.indexOf(filters[SPLIT_PREFIX + column]);
    if (code >= 0) tests.push((row) => codes[row] === code);
  }
  if (filters.rating) tests.push(ratingTest(filters.rating));
  if (filters.analysed) tests.push((row) => isAnalysed(row) === (filters.analysed === "yes"));
  if (filters.unexplained) tests.push((row) => isAnalysed(row) && INDEX.label[row] === 0 && pointsOf(row).every((at) => INDEX.points[at].sentiment !== "negative"));
  if (filters.odd) {
    const odd = new Set(INDEX.odd);
    tests.push((row) => odd.has(row));
  }
  if (filters.from || filters.to) {
    const [first, last] = [filters.from ? dayOf(filters.from) : -Infinity, filters.to ? dayOf(filters.to) : Infinity];
    tests.push((row) => isBetween(row, first, last));
  }
  tests.push(opinionTest(filters));
  const rows = [];
  for (let row = 0; row < INDEX.item.length; row++) {
    let passed = 0;
    while (passed < tests.length && tests[passed](row)) passed++;
    if (passed === tests.length) rows.push(row);
  }
  return rows;
}

function fillSelect(select, choices, value = "") {
  select.replaceChildren();
  for (const [key, label] of choices) select.add(new Option(label, key));
  select.value = value;
}
