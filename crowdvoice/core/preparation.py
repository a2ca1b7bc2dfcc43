"""Makes stored reviews ready for methods: row by row first, then the marks that span rows."""

from collections.abc import Sequence
from typing import Literal

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from crowdvoice.core.hashing import hash_fraction, hash_text
from crowdvoice.core.ids import strings
from crowdvoice.core.language import languages_of
from crowdvoice.core.masking import mask_column
from crowdvoice.core.parquet import to_frame, to_table
from crowdvoice.core.progress import track
from crowdvoice.core.row_hashes import canonical, hash_rows, is_telling
from crowdvoice.core.schema import ITEM_KEY, REVIEW_SCHEMA, conform, is_off_scale
from crowdvoice.core.sentences import analyse_all
from crowdvoice.core.text import SENTENCES_TYPE, normalise_all

ANALYSED_SCHEMA = pa.schema(
    [
        *REVIEW_SCHEMA,
        ("text_hash", pa.string()),
        ("sentences", SENTENCES_TYPE),
        ("rejected_for", pa.string()),
        ("writer", pa.string()),
    ]
)
PREPARED_SCHEMA = pa.schema(
    [
        *(field for field in ANALYSED_SCHEMA if field.name not in ("rejected_for", "writer")),
        ("duplicate_of", pa.string()),
    ]
)

# Rows that are analysed at once, and so the size of a prepared part's row groups.
ROWS_A_GROUP = 5000

Unit = Literal["review", "item"]
Split = Literal["train", "validation", "test"]
VALIDATION_FROM, TEST_FROM = 0.7, 0.8


def presentable(reviews: pa.Table) -> pa.Table:
    """With personal data masked, and a review's title as its text if it has no other."""
    title = mask_column(reviews["title"])
    has_text = pc.fill_null(pc.match_substring_regex(reviews["text"], r"[^\pZ\pC]"), False)
    text = pc.if_else(has_text, mask_column(reviews["text"]), pc.coalesce(title, reviews["text"]))
    for name, column in (("title", title), ("text", text)):
        reviews = reviews.set_column(reviews.column_names.index(name), name, column)
    return reviews


def analyse_reviews(reviews: pa.Table) -> pa.Table:
    """Add what depends on the one row: language, sentences, tokens, tags and the text's hash."""
    writers, reviews = _writers(reviews), presentable(reviews)
    texts = strings(reviews["text"])
    languages = languages_of(texts, reviews["language"].to_pylist())
    sentences = analyse_all(texts, languages)
    columns = {
        **dict(zip(reviews.column_names, reviews.columns, strict=True)),
        # A stray 55 of 5 would spoil every mean; the store keeps the value as it came.
        "rating": pc.if_else(is_off_scale(reviews), None, reviews["rating"]),
        "language": pa.array(languages, pa.string()),
        "text_hash": pa.array(list(map(hash_text, normalise_all(texts))), pa.string()),
        "sentences": sentences,
        "rejected_for": pc.if_else(
            pc.equal(pc.list_value_length(sentences), 0), "empty_text", None
        ),
        "writer": writers,
    }
    return conform(pa.table(columns), ANALYSED_SCHEMA)


def _writers(reviews: pa.Table) -> pa.ChunkedArray:
    """What stands for the person: the author, or else words that two people would not both write.

    It differs with the rating. Null for a short review with no author, since any number of
    people say "Good" in one day.
    """
    author = reviews["author_id"]
    writer = hash_rows([pc.coalesce(author, canonical(reviews["title"])), reviews["rating"]])
    return pc.if_else(pc.or_(pc.is_valid(author), is_telling(reviews)), writer, None)


def find_duplicates(reviews: pd.DataFrame) -> "pd.Series[str]":
    """For each row, the id of the earliest row with its item, writer, day and text; else null."""
    repeated = reviews[reviews["text_hash"].duplicated(keep=False) & reviews["writer"].notna()]
    ordered = in_reading_order(repeated).assign(day=lambda rows: rows["posted_at"].dt.floor("D"))
    same = ordered.groupby([*ITEM_KEY, "writer", "day", "text_hash"], dropna=False, sort=False)
    earliest = same["review_id"].transform("first")
    return earliest.where(earliest != ordered["review_id"]).reindex(reviews.index)


def in_reading_order(reviews: pd.DataFrame) -> pd.DataFrame:
    """Oldest first, in an order that does not depend on the order given."""
    return reviews.sort_values(["posted_at", "review_id"])


def distinct_texts(reviews: pd.DataFrame, within: Sequence[str] = ()) -> pd.DataFrame:
    """Each group's texts once, shuffled in a way that does not depend on the order given."""
    return reviews.sort_values(["text_hash", "review_id"]).drop_duplicates([*within, "text_hash"])


def prepare_reviews(reviews: pd.DataFrame) -> pd.DataFrame:
    """All of preparation in memory, for commands with no workspace. Rejected rows are left out."""
    table = to_table(reviews, REVIEW_SCHEMA)
    starts = track(range(0, len(table), ROWS_A_GROUP) or [0], "prepare")
    analysed = to_frame(
        pa.concat_tables(analyse_reviews(table[s : s + ROWS_A_GROUP]) for s in starts)
    )
    kept = analysed[analysed["rejected_for"].isna()].reset_index(drop=True)
    return kept.assign(duplicate_of=find_duplicates(kept)).filter(PREPARED_SCHEMA.names)


def split_of(reviews: pd.DataFrame, unit: Unit) -> "pd.Series[str]":
    """Each row's side, by a hash of its text or item: copies stay together, and no row moves."""
    keys = reviews[ITEM_KEY if unit == "item" else ["text_hash"]].itertuples(index=False, name=None)
    sides = [_side(hash_fraction("split", *key)) for key in keys]
    return pd.Series(sides, index=reviews.index, dtype=str)


def _side(draw: float) -> Split:
    if draw >= TEST_FROM:
        return "test"
    return "validation" if draw >= VALIDATION_FROM else "train"
