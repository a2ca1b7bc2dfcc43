"""The data sets whose files are in a format of their own, as draft reviews."""

import csv
import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pyarrow as pa

from crowdvoice.core.files import to_frame
from crowdvoice.core.schema import DRAFT_SCHEMA
from crowdvoice.readers.columns.dates import parse_date
from crowdvoice.readers.columns.values import parse_votes
from crowdvoice.readers.reading import Reading
from crowdvoice.readers.tables import read_table

BLITZER_REVIEW = re.compile(r"^<review>\n(.*?)^</review>$", re.MULTILINE | re.DOTALL)
BLITZER_FIELD = re.compile(r"^<(\w+)>\n(.*?)^</\1>$", re.MULTILINE | re.DOTALL)


def blitzer_drafts(path: Path) -> pa.Table:
    """Tags on lines of their own, with nothing escaped: no XML parser takes it."""
    # 0x1A stands where a character was lost.
    content = path.read_text(encoding="latin-1").replace("\x1a", "\ufffd")
    drafts = []
    for review in BLITZER_REVIEW.findall(content):
        # `unique_id` is not used: it repeats, and holds the reviewer's name.
        cells = {name: cell.strip() for name, cell in BLITZER_FIELD.findall(review)}
        drafts.append(
            {
                "source": "amazon",
                "domain": path.parent.name,
                "item_id": cells["asin"],
                "item_name": cells["product_name"],
                "author": cells["reviewer"] or None,
                "title": cells["title"] or None,
                "text": cells["review_text"],
                "rating": float(cells["rating"]),
                "rating_max": 5,
                "posted_at": parse_date(cells["date"], day_first=False),
                "helpful_votes": parse_votes(cells["helpful"]),
            }
        )
    return pa.Table.from_pylist(drafts, DRAFT_SCHEMA)


def nlpcc_drafts(path: Path) -> pa.Table:
    drafts = [
        {
            "review_id": review.findtext("review_id"),
            "source": "amazon",
            "domain": review.findtext("category"),
            "item_id": review.findtext("category"),
            "title": review.findtext("summary") or None,
            "text": review.findtext("text"),
            "label": int(review.findtext("polarity") == "P"),
        }
        for review in ElementTree.parse(path).iter("item")
    ]
    return pa.Table.from_pylist(drafts, DRAFT_SCHEMA)


def oposum_drafts(path: Path) -> pa.Table:
    """A paragraph for each review: its id, then `segment TAB aspect numbers` on each line.

    The segments are joined into the text. `extra` keeps each one's span and aspects.
    """
    legend, *paragraphs = path.read_text(encoding="utf-8").strip().split("\n\n")
    aspects = legend.split("|")
    drafts = []
    for paragraph in paragraphs:
        review_id, *lines = paragraph.strip().split("\n")
        text, segments = "", []
        for line in lines:
            segment, _, numbers = line.rpartition("\t")
            named = [aspects[int(number)] for number in numbers.split()]
            segments.append({"start": len(text), "end": len(text + segment), "aspects": named})
            text += segment + " "
        drafts.append(
            {
                "review_id": review_id,
                "source": "amazon",
                "domain": path.stem.partition("-")[0],
                "item_id": review_id.partition("-")[0],
                "text": text.removesuffix(" "),
                "extra": json.dumps({"segments": segments}),
            }
        )
    return pa.Table.from_pylist(drafts, DRAFT_SCHEMA)


def read_summary_set(path: Path) -> tuple[pd.DataFrame, dict[str, list[str]]]:
    """The reviews as `crowdvoice.read` gives them, and each item's reference summaries."""
    reviews = read_table([Reading(str(path), path.stem, [summary_set_drafts(path)])])
    references = {_item_id(row): list(_numbered(row, "summ").values()) for row in _rows(path)}
    return to_frame(reviews), references


def summary_set_drafts(path: Path) -> pa.Table:
    """Copycat and FewSum have a row for each item, with its reviews and reference summaries."""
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
