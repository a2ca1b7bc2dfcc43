// One review on the page, with the words that the filters ask for marked.
"use strict";

const signOf = (sentiment) => (sentiment === "negative" ? "−" : "+");
const ratingName = (rating, scale) => (scale ? _("%(rating)s of %(scale)s", { rating, scale }) : String(rating));

/** [start, end, class] in the readable text: the quoted span, the wanted opinions, and the search's words. */
function spansToMark(review, field, filters) {
  const spans = filters.field === field ? [[Number(filters.start), Number(filters.end), "quoted"]] : [];
  for (const [mark, point, isTitle, start, end] of spansOf(review.row)) {
    const isWanted = filters.point ? wantedPoints(filters).includes(point) : filters.theme && wantedMarks(filters).includes(mark);
    if (isWanted && (field === "title") === !!isTitle) spans.push([start, end, mark % 2 ? "negative" : "positive"]);
  }
  // The tables count code points, in the text as it was stored.
  const stored = [...review[field]];
  const shownAt = (offset) => readable(stored.slice(0, offset).join("")).length;
  const hits = searchPatterns(filters).flatMap((pattern) => [...readable(review[field]).matchAll(pattern)]);
  return [
    ...spans.map(([start, end, className]) => [shownAt(start), shownAt(end), className]),
    ...hits.map((hit) => [hit.index, hit.index + hit[0].length, "quoted"]),
  ].sort((a, b) => a[0] - b[0] || b[1] - a[1]);
}

function marked(review, field, filters) {
  const [text, nodes] = [readable(review[field]), []];
  let at = 0;
  for (const [start, end, className] of spansToMark(review, field, filters)) {
    if (start < at) continue;
    nodes.push(text.slice(at, start), element("mark", { className }, text.slice(start, end)));
    at = end;
  }
  return [...nodes, text.slice(at)];
}

function heading(review, filters) {
  const title = element("strong", { dir: "auto" }, ...marked(review, "title", filters));
  if (!review.headline || title.childElementCount) return [title];
  return [element("strong", { dir: "auto" }, review.headline), " ", element("span", { className: "generated", lang: LANGUAGE }, _("generated headline"))];
}

/** Its points, or its themes where the report has no points. */
function tagsOf(row) {
  if (!isAnalysed(row)) return [element("span", { className: "muted" }, _("Not analysed: a review %(reason)s.", { reason: INDEX.reasons[INDEX.reason[row]] }))];
  const tag = (sentiment, name, href) => element("a", { className: `tag ${sentiment}`, dir: "auto", href }, `${signOf(sentiment)} ${name}`);
  if (INDEX.points.length) return pointsOf(row).map((at) => INDEX.points[at]).map((point) => tag(point.sentiment, point.point, pointAddress(point)));
  return marksOf(row).map((mark) => {
    const [{ theme, theme_id }, sentiment] = [INDEX.themes[mark >> 1], mark % 2 ? "negative" : "positive"];
    return tag(sentiment, theme, reviewsOf({ theme: theme_id, sentiment }));
  });
}

function card(row, filters) {
  const [review, item] = [reviewAt(row), INDEX.items[INDEX.item[row]]];
  const facts = [
    INDEX.rating[row] !== null && ratingName(INDEX.rating[row], INDEX.scale[row]),
    INDEX.rating[row] === null && INDEX.label[row] !== null && `${_("Verdict")}${_(": ")}${INDEX.label[row] ? _("Positive") : _("Negative")}`,
    INDEX.day[row] !== null && dateOf(INDEX.day[row]),
    ...[...SPLITS.values()].map(({ title, values, short_names, codes }) => values.length > 1 && values[codes[row]] !== INDEX.notGiven && `${title}${_(": ")}${short_names[codes[row]]}`),
    _("id %(id)s", { id: review.id }),
  ];
  const name = item.paged ? element("a", { href: `items/${item.item}.html` }, item.short_name) : item.short_name;
  return element(
    "blockquote", { className: "review panel", lang: LANGUAGES.values[LANGUAGES.codes[row]] },
    ...heading(review, filters),
    element("p", { dir: "auto" }, ...marked(review, "text", filters)),
    element("p", { className: "tags", lang: LANGUAGE }, ...tagsOf(row)),
    element("footer", { lang: LANGUAGE }, name, ` · ${facts.filter(Boolean).join(" · ")}`),
  );
}
