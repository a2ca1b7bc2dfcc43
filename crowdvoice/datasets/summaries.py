"""Copycat's and FewSum's files: a row for each item, with its reviews and reference summaries."""

import csv
import re
from pathlib import Path

import pandas as pd
import pyarrow as pa

from crowdvoice.core.files import to_frame
from crowdvoice.core.schema import DRAFT_SCHEMA
from crowdvoice.readers.reading import Reading
from crowdvoice.readers.tables import read_table


def read_summary_set(path: Path) -> tuple[pd.DataFrame, dict[str, list[str]]]:
    """The reviews as `crowdvoice.read` gives them, and each item's reference summaries."""
    reviews = read_table([Reading(str(path), path.stem, [summary_set_drafts(path)])])
    references = {_item_id(row): list(_numbered(row, "summ").values()) for row in _rows(path)}
    return to_frame(reviews), references


def summary_set_drafts(path: Path) -> pa.Table:
    drafts = []
    for row in _rows(path):
        ratings = _numbered(row, "rating")
        for number, text in _numbered(row, "rev").items():
            draft = {
                "source": "yelp" if row["cat"] == "business" else "amazon",
                "domain": row["cat"],
                "item_id": _item_id(row),
                "text": text,
            }
            rated = {"rating": float(ratings[number]), "rating_max": 5} if ratings else {}
            drafts.append(draft | rated)
    return pa.Table.from_pylist(drafts, DRAFT_SCHEMA)


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def _item_id(row: dict[str, str]) -> str:
    return row.get("prod_id") or row["group_id"]


def _numbered(row: dict[str, str], prefix: str) -> dict[str, str]:
    """The cells of the columns prefix1, prefix2 and so on, by number."""
    pattern = re.compile(rf"{prefix}\d+")
    return {
        name.removeprefix(prefix): cell for name, cell in row.items() if pattern.fullmatch(name)
    }
