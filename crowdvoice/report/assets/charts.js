// The charts of a timeline. The style sheet colours them, so they follow dark mode and print.
"use strict";

const hasPlotly = typeof Plotly !== "undefined";
if (!hasPlotly) showFailure(notLoaded("assets/plotly.js"));

// These read on a light page and on a dark one.
const PALETTE = ["#d0583e", "#4a86d8", "#c98a12", "#9468d4"];
const [MOST_TICKS, PIXELS_A_TICK, PIXELS_A_LETTER] = [8, 110, 9];

/** Plotly reads some HTML in a label, links included. */
const plain = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

function periodName(unit, from) {
  const day = new Date(from);
  const year = day.getUTCFullYear();
  if (unit === "quarter") return _("Q%(quarter)s %(year)s", { quarter: day.getUTCMonth() / 3 + 1, year });
  const parts = { week: { day: "numeric", month: "short" }, month: { month: "short" }, year: {} }[unit];
  return day.toLocaleDateString(LANGUAGE === "en" ? "en-GB" : LANGUAGE, { ...parts, year: "numeric", timeZone: "UTC" });
}

/** The traces of a chart and its second axis. Each trace has the `filters` of the reviews that it counts. */
function tracesOf(kind, series, shown, letters) {
  const bars = (name, counts, filters) => ({ type: "bar", name, y: shown(counts), filters, hovertemplate: "%{text}: %{y:,}<extra></extra>", textposition: "none" });
  const line = (name, values, filters, more) => ({ mode: "lines+markers", marker: { size: 5 }, name, y: shown(values), filters, ...more });
  const share = (each, more) => line(plain([...each.name].slice(0, letters).join("")) + ([...each.name].length > letters ? "…" : ""), each.share, each.filters, {
    customdata: shown(each.counts.map((count, at) => _("%(count)s of %(all)s", { count: number(count), all: number(series.analysed[at]) }))),
    hovertemplate: "%{text}: %{y}, %{customdata}<extra></extra>",
    ...more,
  });
  const shares = { ticksuffix: "%", rangemode: "tozero" };
  if (kind === "problems") return { traces: series.lines.map((each) => share(each)), yaxis: shares };
  if (kind === "point") {
    const [own] = series.lines;
    return { traces: [bars(_("Reviews"), own.counts, own.filters), share(own, { name: _("Share of the reviews analysed"), yaxis: "y2", line: { color: PALETTE[0] } })], yaxis2: shares };
  }
  const rating = line(_("Mean rating"), series.rating, {}, { yaxis: "y2", line: { color: PALETTE[1] }, hovertemplate: "%{text}: %{y}<extra></extra>" });
  return { traces: [bars(_("Reviews"), series.reviews, {}), ...(series.scale ? [rating] : [])], yaxis2: { range: [0, series.scale * 1.04] } };
}

function drawChart(chart, width = chart.clientWidth) {
  const panel = chart.closest(".timeline");
  const series = JSON.parse(panel.dataset.series);
  const [first, last] = panel.querySelector("input")?.checked ? [0, series.from.length - 1] : series.opening;
  const shown = (values) => values.slice(first, last + 1);
  const [starts, ends] = [series.from, series.to].map((days) => shown(days).map((day) => Date.parse(day)));
  const [x, text] = [starts.map((start, at) => (start + ends[at]) / 2), shown(series.from).map((from) => periodName(series.unit, from))];
  // Each tick names a period. Plotly's own would fall between them.
  const room = (ends.at(-1) - starts[0]) / Math.min(MOST_TICKS, width / PIXELS_A_TICK);
  const ticks = [...x.keys()].reduce((kept, at) => (x[at] - x[kept.at(-1)] >= room ? [...kept, at] : kept), [0]);
  const { traces, yaxis, yaxis2 } = tracesOf(chart.dataset.chart, series, shown, Math.floor(width / PIXELS_A_LETTER));
  const axis = { zeroline: false, automargin: true, fixedrange: true };
  const isNew = !chart.data;
  Plotly.react(chart, traces.map((trace) => ({ ...trace, x, text })), {
    width,
    height: chart.clientHeight,
    colorway: PALETTE,
    paper_bgcolor: "rgba(0,0,0,0)",
    plot_bgcolor: "rgba(0,0,0,0)",
    font: { family: getComputedStyle(document.body).fontFamily },
    legend: { orientation: "h", y: 1.02, yanchor: "bottom" },
    showlegend: true,
    margin: { t: 30, r: 10, b: 30, l: 10 },
    xaxis: { ...axis, showgrid: false, ticklabelstandoff: 6, range: [starts[0] - DAY_MS / 2, ends.at(-1) + DAY_MS / 2], tickangle: 0, tickvals: ticks.map((at) => x[at]), ticktext: ticks.map((at) => text[at]) },
    yaxis: { ...axis, tickformat: ",~r", ...yaxis },
    yaxis2: { ...axis, overlaying: "y", side: "right", showgrid: false, tickmode: "auto", ...yaxis2 },
  }, { displayModeBar: false });
  chart.addressOf = ({ curveNumber, pointIndex }) => reviewsOf({ ...series.filters, ...traces[curveNumber].filters, from: series.from[first + pointIndex], to: series.to[first + pointIndex] });
  if (isNew) chart.on("plotly_click", ({ points: [point] }) => { location.href = chart.addressOf(point); });
}

const charts = hasPlotly ? [...document.querySelectorAll(".chart")] : [];
const redraw = () => charts.filter((chart) => chart.data).forEach((chart) => drawChart(chart));
// A page may have a hundred charts, so each is drawn when it comes near.
const nearing = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) if (isIntersecting && !target.data) drawChart(target);
}, { rootMargin: "300%" });
charts.forEach((chart) => nearing.observe(chart));
for (const type of ["resize", "change", "afterprint"]) addEventListener(type, redraw);
// The paper's layout does not exist yet, so its width is that of print.css.
addEventListener("beforeprint", () => charts.forEach((chart) => drawChart(chart, 640)));
