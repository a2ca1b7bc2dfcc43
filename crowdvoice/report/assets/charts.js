// What the charts share: the page's colours, and labels that stay text.
"use strict";

const PALETTE = ["#c2452d", "#3573c9", "#c98a12", "#8459c4", "#1f8f83", "#b8508f", "#6b7b2c", "#7b8494"];
const pageColour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`).trim();

/** Plotly reads some HTML in a label, links included. */
const plain = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

/** `linkOf` gives the address of a point's reviews. */
async function drawChart(id, traces, { xaxis, yaxis, ...layout }, linkOf) {
  const axis = { gridcolor: pageColour("line"), zeroline: false, automargin: true, fixedrange: true };
  const chart = await Plotly.newPlot(id, traces, {
    colorway: PALETTE,
    paper_bgcolor: "rgba(0,0,0,0)",
    plot_bgcolor: "rgba(0,0,0,0)",
    font: { color: pageColour("muted"), family: getComputedStyle(document.body).fontFamily },
    legend: { orientation: "h", y: 1.02, yanchor: "bottom" },
    showlegend: true,
    margin: { t: 30, r: 10, b: 30, l: 10 },
    xaxis: { ...axis, ...xaxis },
    yaxis: { ...axis, ...yaxis },
    ...layout,
  }, { displayModeBar: false, responsive: true });
  chart.on("plotly_click", ({ points: [point] }) => { location.href = linkOf(point); });
}
