// The review browser. Its filters are the address's fragment, so that every count can link here.
"use strict";

const PAGE = 25;
const form = document.getElementById("filters");
const [found, coverage, saved, results, more, downloadButton] = ["found", "coverage", "saved", "results", "more", "download"].map((id) => document.getElementById(id));
let view;

const signOf = (sentiment) => (sentiment === "negative" ? "−" : "+");
const searchWords = ({ q = "" }) => q.toLowerCase().split(/\s+/).filter(Boolean);

function showFilters(filters) {
  const chosen = INDEX.items.filter((item) => filters.item?.split(",").includes(item.item));
  const domain = filters.domain ?? chosen[0]?.domain;
  const within = (list) => list.filter((each) => !domain || each.domain === domain);
  const label = (name, each) => (domain || DOMAINS.length < 2 ? name : `${name} (${each.domain})`);
  const choices = {
    domain: DOMAINS.map((name) => [name, name]),
    item: within(INDEX.items).map((item) => [item.item, label(item.name, item)]),
    theme: within(INDEX.themes).map((theme) => [theme.theme_id, label(theme.theme, theme)]),
    point: within(INDEX.points).map((each) => [each.point_id, label(`${signOf(each.sentiment)} ${each.point}`, each)]),
    by: INDEX.splits.map((value) => [value, value]),
  };
  if (chosen.length > 1) choices.item.unshift([filters.item, `${chosen.length} items`]);
  for (const field of form.elements) {
    const value = filters[field.name] ?? "";
    if (field.name in choices) fillSelect(field, [["", "Any"], ...choices[field.name]], value);
    else if (field.value !== value) field.value = value;
  }
}

async function search(rows, words) {
  if (!words.length) return rows;
  await loadTexts(rows);
  return rows.filter((row) => {
    const { title, text } = reviewAt(row);
    const all = `${title}\n${text}`.toLowerCase();
    return words.every((word) => all.includes(word));
  });
}

/** The `rows` that pass the filters, and the `base` that a theme, a point or a sentiment picks them from. */
async function findRows(filters) {
  const base = await search(selectRows({ ...filters, theme: "", point: "", sentiment: "" }), searchWords(filters));
  const rows = base.filter(opinionTest(filters));
  if (filters.order) rows.sort((a, b) => INDEX.credibility[b] - INDEX.credibility[a]);
  return { rows, base };
}

function describeCoverage({ sentiment, analysed, ...filters }, base) {
  const theme = filters.theme || filters.point;
  const size = base.filter(sentiment && !theme ? (row) => INDEX.positive[row] !== null : isAnalysed).length;
  const rest = base.length - size;
  if (!theme && !sentiment) return rest && !analysed ? `Analysed: ${number(size)}. Not analysed: ${number(rest)}.` : "";
  return `Out of ${counted(size, "review")} analysed.${rest ? ` That leaves out ${number(rest)} not analysed, which may say the same.` : ""}`;
}

/** Starts a view of the address, unless it has one. Its `finding` gives only finished results. */
function follow() {
  if (view?.hash === location.hash) return;
  const filters = readFilters();
  const mine = (view = { hash: location.hash, filters, finding: findRows(filters) });
  showFilters(filters);
  found.textContent = searchWords(filters).length ? "Searching…" : "Loading…";
  for (const part of [coverage, saved, results]) part.replaceChildren();
  more.hidden = true;
  showMore(mine);
}

async function showMore(mine) {
  const start = results.childElementCount;
  try {
    const { rows, base } = await mine.finding;
    const page = rows.slice(start, start + PAGE);
    await loadTexts(page);
    if (mine !== view || start !== results.childElementCount) return;
    const notes = [mine.filters.odd && " whose text and stars disagree", mine.filters.spanning && " of items reviewed in both periods", mine.filters.unexplained && " with a low rating that no point explains"];
    found.replaceChildren(element("strong", {}, number(rows.length)), rows.length === 1 ? " review" : " reviews", ...notes.filter(Boolean));
    coverage.textContent = describeCoverage(mine.filters, base);
    results.append(...page.map((row) => card(row, mine.filters)));
    more.hidden = results.childElementCount >= rows.length;
  } catch (error) {
    if (mine === view) found.textContent = error.message;
  }
}

/** [start, end, class] in code points: the quoted span, the theme's mentions, and the search's words. */
function spansToMark(review, field, filters) {
  const spans = filters.field === field ? [[Number(filters.start), Number(filters.end), "quoted"]] : [];
  for (const [mark, point, isTitle, start, end] of spansOf(review.row)) {
    const isWanted = filters.point ? point === wantedPoint(filters) : filters.theme && wantedMarks(filters).includes(mark);
    if (isWanted && (field === "title") === !!isTitle) {
      spans.push([start, end, mark % 2 ? "negative" : "positive"]);
    }
  }
  for (const word of searchWords(filters)) {
    for (const hit of review[field].matchAll(new RegExp(word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"), "giu"))) {
      const start = [...review[field].slice(0, hit.index)].length;
      spans.push([start, start + [...hit[0]].length, "quoted"]);
    }
  }
  return spans.sort((a, b) => a[0] - b[0] || b[1] - a[1]);
}

function marked(review, field, filters) {
  const [points, nodes] = [[...review[field]], []];
  let at = 0;
  for (const [start, end, className] of spansToMark(review, field, filters)) {
    if (start < at) continue;
    nodes.push(points.slice(at, start).join(""), element("mark", { className }, points.slice(start, end).join("")));
    at = end;
  }
  return [...nodes, points.slice(at).join("")];
}

function heading(review, filters) {
  if (!review.headline) return [element("strong", { dir: "auto" }, ...marked(review, "title", filters))];
  return [element("strong", { dir: "auto" }, review.headline), " ", element("span", { className: "generated", lang: "en" }, "generated headline")];
}

function card(row, filters) {
  const [review, item] = [reviewAt(row), INDEX.items[INDEX.item[row]]];
  const facts = [
    INDEX.rating[row] !== null && [INDEX.rating[row], INDEX.scale[row]].filter((each) => each !== null).join(" of "),
    INDEX.day[row] !== null && dateOf(INDEX.day[row]),
    INDEX.by && INDEX.splits[INDEX.split[row]],
    `review ${review.id}`,
  ];
  const name = item.paged ? element("a", { href: `items/${item.item}.html` }, cut(item.name, 60)) : cut(item.name, 60);
  const tags = marksOf(row).map((mark) => element(
    "span", { className: `tag ${mark % 2 ? "negative" : "positive"}` }, `${mark % 2 ? "−" : "+"} ${INDEX.themes[mark >> 1].theme}`,
  ));
  if (!isAnalysed(row)) tags.push(element("span", { className: "muted", lang: "en" }, `Not analysed: a review ${INDEX.reasons[INDEX.reason[row]]}.`));
  return element(
    "blockquote", { className: "review panel", lang: review.language },
    ...heading(review, filters),
    element("p", { dir: "auto" }, ...marked(review, "text", filters)),
    element("p", { className: "tags" }, ...tags),
    element("footer", { lang: "en" }, name, ` · ${facts.filter(Boolean).join(" · ")}`),
  );
}

/** An apostrophe keeps a spreadsheet from running text as a formula. */
function csvCell(value) {
  const text = typeof value === "string" ? value.replace(/^('*[=+\-@\t\r])/, "'$1") : String(value ?? "");
  return `"${text.replaceAll('"', '""')}"`;
}

/** Of what the controls say at this moment, even if its search is unfinished or they then change. */
async function download() {
  follow();
  if (form.elements.q.value !== (view.filters.q ?? "")) applyFilters();
  const mine = view;
  saved.textContent = "Preparing the file…";
  const { rows } = await mine.finding;
  await loadTexts(rows);
  const lines = rows.map((row) => {
    const [review, item, day] = [reviewAt(row), INDEX.items[INDEX.item[row]], INDEX.day[row]];
    const [praise, complaints] = [0, 1].map((side) => marksOf(row).filter((mark) => mark % 2 === side).map((mark) => INDEX.themes[mark >> 1].theme).join("; "));
    return [review.id, item.domain, item.name, day === null ? null : dateOf(day), INDEX.rating[row], INDEX.scale[row], review.title, review.text, praise, complaints, isAnalysed(row), pointsOf(row).map((at) => INDEX.points[at].point).join("; ")];
  });
  const header = ["review_id", "domain", "item_name", "posted_at", "rating", "rating_max", "title", "text", "praise", "complaints", "is_analysed", "points"];
  const csv = [header, ...lines].map((line) => `${line.map(csvCell).join(",")}\r\n`);
  element("a", { href: URL.createObjectURL(new Blob(["\ufeff", ...csv], { type: "text/csv" })), download: "reviews.csv" }).click();
  saved.textContent = `The file has ${counted(rows.length, "review")}${mine === view ? "" : ", by the filters as they were when you asked for it"}.`;
}

function applyFilters(changed) {
  const { odd, spanning, unexplained } = view.filters;
  const filters = { odd, spanning, unexplained, ...Object.fromEntries(new FormData(form)) };
  if (changed === "domain") filters.item = filters.theme = filters.point = "";
  location.hash = toQuery(filters);
  // Now, since the fragment's own event comes only after any click that caused this change.
  follow();
}

form.addEventListener("change", ({ target }) => applyFilters(target.name));
form.addEventListener("submit", (event) => {
  event.preventDefault();
  applyFilters();
});
more.addEventListener("click", () => showMore(view));
downloadButton.addEventListener("click", () => download().catch((error) => { saved.textContent = error.message; }));
addEventListener("hashchange", follow);
follow();
form.inert = downloadButton.disabled = false;
