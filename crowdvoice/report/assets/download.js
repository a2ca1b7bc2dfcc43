// Reviews as a CSV file.
"use strict";

/** An apostrophe keeps a spreadsheet from running text as a formula. */
function csvCell(value) {
  const text = typeof value === "string" ? value.replace(/^('*[=+\-@\t\r])/, "'$1") : String(value ?? "");
  return `"${text.replaceAll('"', '""')}"`;
}

/** [name, value of a row] for each column. */
function csvColumns() {
  const item = (row) => INDEX.items[INDEX.item[row]];
  const themes = (side) => (row) => marksOf(row).filter((mark) => mark % 2 === side).map((mark) => INDEX.themes[mark >> 1].theme).join("; ");
  const points = (side) => (row) => pointsOf(row).map((at) => INDEX.points[at]).filter((point) => point.sentiment === side).map((point) => point.point).join("; ");
  const own = [
    ["review_id", (row) => reviewAt(row).id],
    ["domain", (row) => item(row).domain],
    ["item_name", (row) => item(row).name],
    ["posted_at", (row) => (INDEX.day[row] === null ? null : dateOf(INDEX.day[row]))],
    ["rating", (row) => INDEX.rating[row]],
    ["rating_max", (row) => INDEX.scale[row]],
    ["label", (row) => INDEX.label[row]],
    ["title", (row) => readable(reviewAt(row).title)],
    ["text", (row) => readable(reviewAt(row).text)],
    ["praise", themes(0)],
    ["complaints", themes(1)],
    ["is_analysed", isAnalysed],
    ["sentiment", (row) => ["negative", "positive"][INDEX.positive[row]]],
    ["negative_points", points("negative")],
    ["positive_points", points("positive")],
  ];
  const splits = [...SPLITS].map(([column, { values, codes }]) => [column, (row) => (values[codes[row]] === INDEX.notGiven ? null : values[codes[row]])]);
  return [...own, ...splits.filter(([column]) => !["rating", "label"].includes(column))];
}

async function saveAsCsv(rows) {
  await loadTexts(rows);
  const columns = csvColumns();
  const lines = [columns.map(([name]) => name), ...rows.map((row) => columns.map(([, valueOf]) => valueOf(row)))];
  const csv = lines.map((line) => `${line.map(csvCell).join(",")}\r\n`);
  // Without the byte-order mark, Excel garbles Chinese.
  const file = new Blob(["\ufeff", ...csv], { type: "text/csv" });
  element("a", { href: URL.createObjectURL(file), download: "reviews.csv" }).click();
}
