// The table of Compare: a column for each group, and a row for the rating and for each problem.
"use strict";

const MOST_NAMED = 5;
const countLink = (count, filters) => element("a", { className: "count", href: reviewsOf(filters) }, number(count));
const note = (...parts) => element("span", { className: "muted interval" }, ...parts);
const between = (first, last) => _("%(first)s to %(last)s", { first, last });

/** The problems or the themes, and the numbers of those that a review complains of. */
function subjectsOf(areThemes) {
  if (areThemes) {
    const subjects = INDEX.themes.map(({ theme, theme_id }) => ({ name: theme, filters: { theme: theme_id, sentiment: "negative" } }));
    return { subjects, madeBy: (row) => marksOf(row).filter((mark) => mark % 2).map((mark) => mark >> 1) };
  }
  const subjects = INDEX.points.map((point) => ({ name: point.point, href: pointAddress(point), filters: { point: point.point_id } }));
  return { subjects, madeBy: (row) => pointsOf(row).filter((at) => INDEX.points[at].sentiment === "negative") };
}

/** The lines that any group complains of, the commonest first. Each has its `worst` group, and whether that `isClear`. */
function problemLines(groups, areThemes) {
  const { subjects, madeBy } = subjectsOf(areThemes);
  const all = subjects.map((subject) => ({ ...subject, counts: groups.map(() => 0) }));
  groups.forEach((group, at) => group.rows.forEach((row) => madeBy(row).forEach((made) => all[made].counts[at]++)));
  const lines = all.filter((line) => sum(line.counts));
  const able = [...groups.keys()].filter((at) => groups[at].analysed >= HANDFUL);
  for (const line of lines) {
    const share = (at) => line.counts[at] / Math.max(groups[at].analysed, HANDFUL);
    line.weight = sum([...groups.keys()].map(share));
    line.highest = Math.max(...able.map(share));
    if (able.length < 2 || !line.highest || able.every((at) => share(at) === line.highest)) continue;
    line.worst = able.find((at) => share(at) === line.highest);
    const chance = chanceOfSoMany(line.counts[line.worst], groups[line.worst].analysed, sum(line.counts), sum(groups.map((group) => group.analysed)));
    line.isClear = chance * able.length * lines.length <= FALSE_ALARMS;
  }
  return lines.sort((a, b) => b.weight - a.weight);
}

/** On the largest scale among them. With only labels, a positive review counts as 1. */
function ratingLine(groups) {
  const scale = groups.reduce((most, { rows }) => rows.reduce((own, row) => Math.max(own, INDEX.scale[row]), most), 0);
  const valueOf = scale ? (row) => (INDEX.rating[row] !== null && INDEX.scale[row] ? (scale * INDEX.rating[row]) / INDEX.scale[row] : null) : (row) => INDEX.label[row];
  const ratings = groups.map(({ rows }) => rows.map(valueOf).filter((each) => each !== null));
  if (!ratings.some((own) => own.length)) return null;
  const line = { name: scale ? _("Mean rating, of %(scale)s", { scale }) : _("Positive reviews"), ratings, shown: scale ? (mean) => mean.toFixed(2) : percent };
  const able = [...groups.keys()].filter((at) => ratings[at].length >= HANDFUL);
  if (able.length < 2) return line;
  const means = ratings.map((own) => meanAndSpread(own)[0]);
  const worst = able.reduce((least, at) => (means[at] < means[least] ? at : least));
  return { ...line, worst, isClear: chanceOfSoFar(ratings[worst], ratings.flat()) * able.length <= FALSE_ALARMS };
}

function ratingCell({ ratings, shown }, at) {
  if (!ratings[at].length) return [];
  const [mean, spread] = meanAndSpread(ratings[at]);
  const half = (Z * spread) / Math.sqrt(ratings[at].length);
  return [shown(mean), ...(ratings[at].length >= HANDFUL ? [note(between(shown(mean - half), shown(mean + half)))] : [])];
}

function problemCell(line, at, group) {
  const [count, size] = [line.counts[at], group.analysed];
  if (!size) return [note(_("Not analysed"))];
  const link = countLink(count, { ...group.filters, ...line.filters });
  if (size < HANDFUL) return [...phrase("%(count)s of %(all)s", { count: link, all: size }), note(_("too few"))];
  const bar = element("span", { className: "negative" });
  bar.style.width = `${(100 * count) / size / (line.highest || 1)}%`;
  return [`${percent(count / size)} (`, link, ")", note(between(...wilson(count, size).map(percent))), element("div", { className: "bar" }, bar)];
}

const nameOf = ({ name, href }) => (href ? element("a", { className: "name", dir: "auto", href }, name) : name);

function showTable(groups, rating, lines) {
  const tableRow = (line, cellOf) => element("tr", {}, element("th", { scope: "row" }, nameOf(line)), ...groups.map((group, at) => element(
    "td", { className: `figure ${at === line.worst ? "worst" : ""}` },
    ...(at === line.worst && line.isClear ? [element("span", { className: "tag negative" }, _("worst")), " "] : []), ...cellOf(line, at, group),
  )));
  const sizeCell = (line, at, { rows, analysed, filters }) => [
    countLink(rows.length, filters),
    ...(analysed < rows.length ? [note(...phrase("%(count)s analysed", { count: countLink(analysed, { ...filters, analysed: "yes" }) }))] : []),
  ];
  const headings = groups.map((group) => element("th", { scope: "col", className: "figure", dir: "auto", title: group.title }, group.name));
  document.getElementById("table").replaceChildren(
    element("thead", {}, element("tr", {}, element("td", {}), ...headings)),
    element("tbody", {}, tableRow({ name: _("Reviews") }, sizeCell), ...(rating ? [tableRow(rating, ratingCell)] : []), ...lines.map((line) => tableRow(line, problemCell))),
  );
}

function showWorst(groups, lines) {
  const items = groups.flatMap((group, at) => {
    const own = lines.filter((line) => line.worst === at && line.isClear);
    const names = own.map((line) => element("span", { className: "tag negative" }, nameOf(line)));
    const rest = names.splice(MOST_NAMED);
    if (rest.length) names.push(element("details", { className: "more" }, element("summary", {}, _("%(count)s more", { count: rest.length })), ...rest));
    return own.length ? [element("li", {}, element("strong", { dir: "auto" }, group.name), _(": "), ...names)] : [];
  });
  document.getElementById("worst").replaceChildren(...(items.length ? items : [element("li", {}, _("No difference is more than chance would explain."))]));
}

function describeCoverage(groups, lines) {
  if (!groups.some((group) => group.analysed)) return _("None of these reviews was analysed, so their complaints are unknown.");
  const few = groups.filter((group) => group.analysed < HANDFUL).map((group) => group.name);
  return [
    groups.some((group) => group.analysed < group.rows.length) && _("Percentages cover only the reviews analysed, and the others may say something else."),
    few.length && _("Too few were analysed to compare: %(groups)s.", { groups: few.join(_(", ")) }),
    !lines.length && _("No complaint was found in those analysed."),
  ].filter(Boolean).join(" ");
}

/** Each group has a `name`, its `rows` and the `filters` that find them. */
function showComparison(chosen, areThemes) {
  const groups = chosen.map((group) => ({ ...group, analysed: group.rows.filter(isAnalysed).length }));
  const [rating, lines] = [ratingLine(groups), problemLines(groups, areThemes)];
  document.getElementById("comparison").hidden = !groups.length;
  document.getElementById("coverage").textContent = describeCoverage(groups, lines);
  showWorst(groups, rating ? [rating, ...lines] : lines);
  showTable(groups, rating, lines);
}
