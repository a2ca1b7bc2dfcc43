// Filters the index of reviews, and loads their texts on demand. review_browser.py writes both.
"use strict";

const SHARDS = [];
const DAY_MS = 86400000;
const shardLoads = new Map();

const dayOf = (date) => Date.parse(date) / DAY_MS;
const dateOf = (day) => new Date(day * DAY_MS).toISOString().slice(0, 10);
const number = (count) => count.toLocaleString("en");
const cut = (text, length) => ([...text].length > length ? `${[...text].slice(0, length).join("")}…` : text);
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const isAnalysed = (row) => !INDEX.reason[row];
const DOMAINS = [...new Set(INDEX.items.map((item) => item.domain))];

/** Little-endian whole numbers of `width` bytes. With `values`, each is a place among those. */
function unpack({ width, base64, values }) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  const numbers = new { 1: Uint8Array, 2: Uint16Array, 4: Uint32Array }[width](bytes.buffer);
  if (!values) return numbers;
  const column = new Array(numbers.length);
  for (let at = 0; at < numbers.length; at++) column[at] = values[numbers[at]];
  return column;
}

for (const [name, packed] of Object.entries(INDEX.columns)) INDEX[name] = unpack(packed);

/** Gives a row's own values, from all the rows' laid end to end. */
function byRow(counts, values) {
  const starts = new Uint32Array(counts.length + 1);
  counts.forEach((count, row) => { starts[row + 1] = starts[row] + count; });
  return (row) => {
    const own = [];
    for (let at = starts[row]; at < starts[row + 1]; at++) own.push(values[at]);
    return own;
  };
}

const marksOf = byRow(INDEX.markCounts, INDEX.marks);
const pointsOf = byRow(INDEX.madeCounts, INDEX.made);
const wantedPoint = ({ point }) => INDEX.points.findIndex((each) => each.point_id === point);

/** Strings among the children become text, never markup. */
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function loadShard(at) {
  if (!shardLoads.has(at)) {
    shardLoads.set(at, new Promise((onload, fail) => {
      const onerror = () => fail(new Error(`data/${at}.js is missing. Copy the report's whole folder.`));
      document.head.append(element("script", { src: `data/${at}.js`, onload, onerror }));
    }));
  }
  return shardLoads.get(at);
}

const shardOf = (row) => Math.floor(INDEX.place[row] / INDEX.shard);
const loadTexts = (rows) => Promise.all([...new Set(rows.map(shardOf))].map(loadShard));

function reviewAt(row) {
  const [{ id, language, title, headline, text }, at] = [SHARDS[shardOf(row)], INDEX.place[row] % INDEX.shard];
  return { row, id: id[at], language: language[at], title: title[at], headline: headline[at], text: text[at] };
}

/** [mark, point, isTitle, start, end] of each mention. A shard lists them flat, each after its review's place there. */
function spansOf(row) {
  const [{ spans }, own] = [SHARDS[shardOf(row)], []];
  for (let at = 0; at < spans.length; at += 6) {
    if (spans[at] === INDEX.place[row] % INDEX.shard) own.push(spans.slice(at + 1, at + 6));
  }
  return own;
}

/** The marks that a theme and a sentiment ask for. */
function wantedMarks({ theme, sentiment }) {
  const praise = 2 * INDEX.themes.findIndex((each) => each.theme_id === theme);
  return { negative: [praise + 1], positive: [praise] }[sentiment] ?? [praise, praise + 1];
}

const isBetween = (row, first, last) => INDEX.day[row] !== null && INDEX.day[row] >= first && INDEX.day[row] <= last;

/** The items with an analysed review in each of two periods, given as four dates. */
function itemsSpanning(dates) {
  const days = dates.split(",").map(dayOf);
  const [before, after] = [0, 2].map((at) => new Set(INDEX.item.filter((_, row) => isAnalysed(row) && isBetween(row, days[at], days[at + 1]))));
  return INDEX.items.map((_, at) => before.has(at) && after.has(at));
}

/** Whether a row has the point, the theme and the sentiment. With either of the first, the sentiment is the mention's. */
function opinionTest(filters) {
  if (filters.point) {
    const point = wantedPoint(filters);
    const hasSentiment = !filters.sentiment || filters.sentiment === INDEX.points[point]?.sentiment;
    const hasTheme = opinionTest({ theme: filters.theme });
    return (row) => hasSentiment && pointsOf(row).includes(point) && hasTheme(row);
  }
  if (!filters.theme) return (row) => !filters.sentiment || INDEX.positive[row] === Number(filters.sentiment === "positive");
  const marks = wantedMarks(filters);
  return (row) => marksOf(row).some((mark) => marks.includes(mark));
}

/** The rows that pass every filter but the search. */
function selectRows(filters) {
  const tests = [];
  const keepItems = (kept) => tests.push((row) => kept[INDEX.item[row]]);
  if (filters.row) tests.push((row) => row === Number(filters.row));
  if (filters.domain) keepItems(INDEX.items.map((item) => item.domain === filters.domain));
  if (filters.item) keepItems(INDEX.items.map((item) => filters.item.split(",").includes(item.item)));
  if (filters.spanning) keepItems(itemsSpanning(filters.spanning));
  if (filters.by) tests.push((row) => INDEX.splits[INDEX.split[row]] === filters.by);
  if (filters.analysed) tests.push((row) => isAnalysed(row) === (filters.analysed === "yes"));
  if (filters.unexplained) tests.push((row) => isAnalysed(row) && INDEX.low[row] && pointsOf(row).every((at) => INDEX.points[at].sentiment !== "negative"));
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

const readFilters = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
const toQuery = (filters) => new URLSearchParams(Object.entries(filters).filter(([, value]) => value)).toString();

function fillSelect(select, choices, value = "") {
  select.replaceChildren();
  for (const [key, label] of choices) select.add(new Option(cut(label, 60), key));
  select.value = value;
}

// The page's filters live in its address, so the skip link must not replace them.
document.querySelector(".skip").addEventListener("click", (event) => {
  event.preventDefault();
  document.getElementById("main").focus();
});
