// The index of reviews, and their texts, which load on demand. review_browser.py and shards.py write them.
"use strict";

if (typeof INDEX === "undefined") showFailure(notLoaded("data/index.js"));

const SHARDS = [];
const shardLoads = new Map();

const dayOf = (date) => Date.parse(date) / DAY_MS;
const dateOf = (day) => new Date(day * DAY_MS).toISOString().slice(0, 10);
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

/** By column. Reviews can be filtered by their language even where the report is not split by it. */
const SPLITS = new Map([INDEX.languages, ...INDEX.splits].map((split) => [split.column, { ...split, codes: unpack(split.codes) }]));
const LANGUAGES = { ...INDEX.languages, codes: unpack(INDEX.languages.codes) };
const pointNumber = (id) => INDEX.points.findIndex((each) => each.point_id === id);
const pointAddress = (point) => (point.page ? `points/${point.page}.html` : reviewsOf({ point: point.point_id }));

function loadShard(at) {
  if (!shardLoads.has(at)) {
    const src = `data/${at}.js`;
    const loading = new Promise((onload, fail) => {
      document.head.append(element("script", { src, onload, onerror: () => fail(new Error(notLoaded(src))) }));
    }).then(() => {
      if (!SHARDS[at]) throw new Error(notLoaded(src));
      if (SHARDS[at].stamp !== INDEX.stamps[at]) throw new Error(_("The report has been replaced by a newer one since this page opened."));
    });
    // So that the next need for it tries again.
    loading.catch(() => shardLoads.delete(at));
    shardLoads.set(at, loading);
  }
  return shardLoads.get(at);
}

const shardOf = (row) => Math.floor(INDEX.place[row] / INDEX.shard);
const loadTexts = (rows) => Promise.all([...new Set(rows.map(shardOf))].map(loadShard));

function reviewAt(row) {
  const [{ id, title, headline, text }, at] = [SHARDS[shardOf(row)], INDEX.place[row] % INDEX.shard];
  return { row, id: id[at], title: title[at], headline: headline[at], text: text[at] };
}

/** [mark, point, isTitle, start, end] of each mention. A shard lists them flat, each after its review's place there, with codes for themes and points. */
function spansOf(row) {
  const [{ spans }, own] = [SHARDS[shardOf(row)], []];
  for (let at = 0; at < spans.length; at += 6) {
    if (spans[at] !== INDEX.place[row] % INDEX.shard) continue;
    const [mark, made, ...where] = spans.slice(at + 1, at + 6);
    own.push([2 * INDEX.themeNumbers[mark >> 1] + (mark % 2), INDEX.pointNumbers[made] ?? -1, ...where]);
  }
  return own;
}
