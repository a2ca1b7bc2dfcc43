"""Writes the points as a workbook. Every text is written as a string, so none is run."""

from datetime import datetime
from pathlib import Path

import pandas as pd
from xlsxwriter import Workbook

from crowdvoice.report.names import readable
from crowdvoice.report.rendering import Record
from crowdvoice.report.sections.points import KINDS, QUOTES_A_POINT
from crowdvoice.report.wording import Wording, translatable

KIND_NAMES = dict(
    zip(
        KINDS,
        (translatable("Problem"), translatable("Request"), translatable("Praise")),
        strict=True,
    )
)
DATE = "yyyy-mm-dd"
# Each column's heading, width and format.
COLUMNS = {
    "domain": (translatable("Domain"), 14, "@"),
    "name": (translatable("Item"), 32, "@"),
    "kind": (translatable("Kind"), 10, "@"),
    "point": (translatable("Point"), 44, "@"),
    "theme": (translatable("Theme"), 20, "@"),
    "reviews": (translatable("Reviews"), 11, "#,##0"),
    "out_of": (translatable("Analysed"), 11, "#,##0"),
    "share": (translatable("Share"), 9, "0.0%"),
    "rating_cost": (translatable("Cost in rating"), 15, "0.000"),
    "rating_cost_low": (translatable("Cost, low end"), 15, "0.000"),
    "rating_cost_high": (translatable("Cost, high end"), 15, "0.000"),
    "trend": (translatable("Trend"), 16, "@"),
    "began": (translatable("Since"), 12, DATE),
    **{f"quote{n}": (translatable("Quote"), 60, "@") for n in range(QUOTES_A_POINT)},
    "point_id": (translatable("Point id"), 30, "@"),
}
# A workbook records when it was made. With a fixed time, the same results give the same bytes.
CREATED = datetime(2000, 1, 1)


def write_points(
    path: Path, points: dict[str, dict[str, Record]], items: pd.DataFrame, wording: Wording
) -> None:
    """`points` are by scope, and then by domain or item."""
    about = items.set_index("item")[["domain", "name"]].to_dict("index")
    sheets = {translatable("Points"): points["domain"]}
    if len(items) > 1:
        sheets[translatable("By item")] = points["item"]
    with Workbook(path, {"in_memory": True}) as book:
        book.set_properties({"created": CREATED})
        for title, lists in sheets.items():
            rows = [
                _row(point, wording) | about.get(name, {})
                for name, found in lists.items()
                for kind in KINDS
                for point in found[kind]
            ]
            _write_sheet(book, title, rows, wording)


def _row(point: Record, wording: Wording) -> Record:
    cells = {
        "kind": wording.gettext(KIND_NAMES[point["kind"]]),
        "share": point["reviews"] / point["out_of"],
        **{f"quote{n}": readable(each["text"]) for n, each in enumerate(point["quotes"])},
    }
    if change := point["change"]:
        rise = translatable("new") if change["is_new"] else translatable("rising")
        trend = rise if change["direction"] == "up" else translatable("falling")
        cells |= {"trend": wording.gettext(trend), "began": change["began"]}
    elif point.get("is_steady"):
        cells["trend"] = wording.gettext("no clear change")
    return point | cells


def _write_sheet(book: Workbook, title: str, rows: list[Record], wording: Wording) -> None:
    """With the columns that any row fills."""
    names = [x for x in COLUMNS if not rows or any(row.get(x) is not None for row in rows)]
    sheet, bold = book.add_worksheet(wording.gettext(title)), book.add_format({"bold": True})
    for at, name in enumerate(names):
        heading, width, layout = COLUMNS[name]
        sheet.set_column(at, at, width, book.add_format({"num_format": layout}))
        sheet.write_string(0, at, wording.gettext(heading), bold)
        write = {"@": sheet.write_string, DATE: sheet.write_datetime}.get(
            layout, sheet.write_number
        )
        for line, row in enumerate(rows, 1):
            if row.get(name) is not None:
                write(line, at, row[name])
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, len(rows), len(names) - 1)
