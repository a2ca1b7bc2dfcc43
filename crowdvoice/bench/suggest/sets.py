"""Distinct comments of under 25 words, with their grades. A fifth is held out."""

from dataclasses import dataclass

import pandas as pd

from crowdvoice.bench.fitting import read_reviews
from crowdvoice.core.preparation import prepare_reviews, split_of
from crowdvoice.core.text import count_words
from crowdvoice.core.workspace import PathLike
from crowdvoice.models.suggest.filters import MAX_WORDS

# Counting Chinese words is slow, and a text this long has too many.
MAX_CHARACTERS = 400


@dataclass(frozen=True)
class CommentSet:
    name: str
    training: pd.DataFrame
    test: pd.DataFrame

    @classmethod
    def of(cls, name: str, rows: pd.DataFrame) -> "CommentSet":
        rows = rows[rows["text"].str.len() <= MAX_CHARACTERS].dropna(subset="grade")
        short = prepare_reviews(rows[rows["text"].map(count_words) <= MAX_WORDS])
        distinct = short.drop_duplicates("text", ignore_index=True).assign(domain="shop")
        is_test = split_of(distinct, "review") == "test"
        return cls(name, distinct[~is_test], distinct[is_test])


def load_english(mirror: PathLike | None) -> CommentSet:
    """The item is the category or the device."""
    categories = read_reviews("amazon-2018", mirror)
    rows = categories.assign(item_id=categories["domain"]), read_reviews("amazon-devices", mirror)
    return CommentSet.of("English", pd.concat(rows))


def load_chinese(mirror: PathLike | None) -> CommentSet:
    """The item is the category. It has only two labels, so no grade 2."""
    rows = read_reviews("zh-shopping", mirror)
    return CommentSet.of(
        "Chinese", rows.assign(item_id=rows["domain"], grade=2 * rows["label"] + 1)
    )
