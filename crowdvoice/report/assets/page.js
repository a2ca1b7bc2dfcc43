// What every page shares: its wording, its elements, its failures, and its place in the history.
"use strict";

const LANGUAGE = document.documentElement.lang;
const ROOT = document.body.dataset.root;
const HANDFUL = Number(document.body.dataset.handful);
const DAY_MS = 86400000;

/** The translated text as a list of strings and values, so that a value may be an element. */
function phrase(text, values = {}) {
  const pieces = (Object.hasOwn(WORDS, text) ? WORDS[text] : text).split(/%\((\w+)\)s/);
  return pieces.map((piece, at) => (at % 2 ? values[piece] : piece.replaceAll("%%", "%")));
}

const _ = (text, values) => phrase(text, values).join("");
const ngettext = (one, many, count, values) => phrase(count === 1 || Object.hasOwn(WORDS, one) ? one : many, values);
const number = (count) => count.toLocaleString("en");
const percent = (share) => `${(100 * share).toFixed(share > 0 && share < 0.095 ? 1 : 0)}%`;
const reviewCount = (count, shown = number(count)) => ngettext("%(count)s review", "%(count)s reviews", count, { count: shown });
const toQuery = (filters) => new URLSearchParams(Object.entries(filters).filter(([, value]) => value)).toString();
const reviewsOf = (filters) => `${ROOT}reviews.html#${toQuery(filters)}`;

/** Strings among the children become text, never markup. */
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const failure = document.getElementById("failure");
failure.querySelector("button").addEventListener("click", () => location.reload());

function showFailure(message) {
  failure.firstElementChild.textContent = message ?? "";
  failure.hidden = !message;
}

const notLoaded = (file) => _("%(file)s could not be loaded. If the report was copied, copy its whole folder.", { file });

// A browser restores only the scroll, and does so before a script has built the page.
history.scrollRestoration = "manual";
const remember = (facts) => history.replaceState({ ...history.state, ...facts }, "");
const frame = document.querySelector(".pinned");
const allDetails = () => [...document.querySelectorAll("details")];

function restorePlace(place) {
  if (!place) return;
  allDetails().forEach((details, at) => { details.open = place.open?.[at] ?? details.open; });
  if ("top" in place) scrollTo(0, place.top);
  if (place.inner) frame?.scrollTo(...place.inner);
}

for (const type of ["click", "change", "submit", "scrollend"]) {
  addEventListener(type, () => remember({
    top: scrollY,
    inner: frame && [frame.scrollLeft, frame.scrollTop],
    open: allDetails().map((details) => details.open),
  }), true);
}
// The other scripts have run by then.
addEventListener("DOMContentLoaded", () => restorePlace(history.state));
addEventListener("popstate", ({ state }) => restorePlace(state));

// On a narrow screen a row becomes a card, whose cells need their columns' names.
for (const table of document.querySelectorAll("table.stacked:has(thead)")) {
  const names = [...table.tHead.rows[0].cells].map((cell) => cell.textContent);
  for (const cell of table.querySelectorAll("tbody td")) cell.dataset.name = names[cell.cellIndex];
}

// A page's filters live in its address, so the skip link must not replace them.
document.querySelector(".skip").addEventListener("click", (event) => {
  event.preventDefault();
  document.getElementById("main").focus();
});
