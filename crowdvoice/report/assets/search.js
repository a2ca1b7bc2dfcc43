// A review's words as a reader sees them, and the search in those.
"use strict";

const APOSTROPHE = "['’‘ʼ`´＇]";
// These scripts put no space between words, so a word may start or end anywhere in them.
const UNSPACED = String.raw`[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{scx=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]`;
const LETTER = String.raw`(?!${UNSPACED})[\p{L}\p{N}\p{M}]`;
// A phrase in any quotation marks, or a word. An apostrophe inside a word quotes nothing.
const TERM = /["“”„「«]([^"“”„」»]*)["“”„」»]?|(?<!\S)['‘](.+?)['’](?!\S)|[^\s"“”„「«，、；。]+/g;
const references = new Map();

/** Only a reference's name reaches the parser, never a user's markup. */
function characterOf(name) {
  if (!references.has(name)) references.set(name, new DOMParser().parseFromString(`<p>&${name};`, "text/html").body.textContent);
  return references.get(name);
}

/** With its character references as characters. names.py does the same. */
const readable = (text) => text.replace(/<br ?\/?>/gi, "\n").replace(/&(?:amp;)*(#\d{1,7}|#x[\da-f]{1,6}|[a-z][a-z\d]{1,30});/gi, (whole, name) => characterOf(name));

/** A whole word or phrase. With a star at its end, the last word may go on. */
function patternOf(term) {
  const words = term.replace(/(?<=.)\*$/, "");
  const escaped = words.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replace(new RegExp(APOSTROPHE, "g"), APOSTROPHE).replace(/\s+/g, "\\s+");
  const before = new RegExp(`^${LETTER}`, "u").test(words) ? `(?<!${LETTER})` : "";
  // "can" is not in "can't", though "bank" is in "bank's".
  const after = words === term && new RegExp(`${LETTER}$`, "u").test(words) ? `(?!${LETTER}|${APOSTROPHE}t(?!${LETTER}))` : "";
  return new RegExp(before + escaped + after, "giu");
}

function searchPatterns({ q = "" }) {
  const terms = [...q.matchAll(TERM)].map(([word, quoted, single]) => (quoted ?? single ?? word.replace(/[,;]+$/, "")).trim());
  return terms.filter(Boolean).map(patternOf);
}

/** The rows that have every word and phrase, or whose id the whole query is. */
async function search(rows, filters) {
  const patterns = searchPatterns(filters);
  if (!patterns.length) return rows;
  await loadTexts(rows);
  return rows.filter((row) => {
    const { id, title, text } = reviewAt(row);
    const all = readable(`${title}\u0001${text}`);
    return id === filters.q.trim() || patterns.every((pattern) => all.search(pattern) >= 0);
  });
}

/** A link gives a review's id and its row, but rows move from one report to the next. */
async function findReview({ review, row }) {
  const hasId = (each) => reviewAt(each).id === review;
  for (const rows of [() => (Number(row) in INDEX.place ? [Number(row)] : []), () => selectRows({})]) {
    await loadTexts(rows());
    if (rows().some(hasId)) return rows().filter(hasId);
  }
  return [];
}
