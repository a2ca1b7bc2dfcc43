"use strict";

const { item, series: json } = document.getElementById("timeline").dataset;
const series = JSON.parse(json);
const [months, format] = { month: [1, "%b %Y"], quarter: [3, "Q%q %Y"], year: [12, "%Y"] }[series.unit];
// Each tick names a period. Plotly's own would fall between them, on months with no reviews.
const ticks = { tick0: series.from[0], dtick: `M${months * Math.ceil(series.from.length / 6)}`, tickformat: format };
const xaxis = { type: "date", showgrid: false, hoverformat: format, ...ticks };

function reviewsAt({ pointIndex: at }, filters = {}) {
  return `../reviews.html#${new URLSearchParams({ item, from: series.from[at], to: series.to[at], ...filters })}`;
}

const volume = { type: "bar", name: "Reviews", x: series.from, y: series.reviews, marker: { color: pageColour("faint") } };
const rating = { name: "Mean rating (right)", x: series.from, y: series.rating, yaxis: "y2", mode: "lines+markers", line: { color: pageColour("accent") } };
const yaxis2 = { overlaying: "y", side: "right", range: [0, series.scale * 1.04], tickmode: "auto", showgrid: false, fixedrange: true, automargin: true };
drawChart("volume", series.scale ? [volume, rating] : [volume], { xaxis, yaxis2 }, reviewsAt);

if (series.complaints.length) {
  const points = { mode: "lines+markers", marker: { size: 5 }, customdata: series.analysed, hovertemplate: "%{x}: %{y} of %{customdata:,} analysed" };
  drawChart(
    "complaints",
    series.complaints.map((theme) => ({ name: plain(theme.name), x: series.from, y: theme.share, ...points })),
    { xaxis, yaxis: { ticksuffix: "%", rangemode: "tozero", title: { text: "Analysed reviews that complain" } } },
    (point) => reviewsAt(point, { theme: series.complaints[point.curveNumber].id, sentiment: "negative" }),
  );
}
