"""Sorts training rows by language, and bounds how many a method reads."""

from itertools import pairwise

import numpy as np
import pandas as pd

from crowdvoice.models.state import Array

# A method works on about so much text at a time, which bounds the memory. A row counts too.
CHARACTERS_AT_ONCE, CHARACTERS_A_ROW = 10_000_000, 100


def in_batches(reviews: pd.DataFrame) -> list[pd.DataFrame]:
    sizes = reviews["text"].str.len().to_numpy(int) + CHARACTERS_A_ROW
    cuts = np.flatnonzero(np.diff(np.cumsum(sizes) // CHARACTERS_AT_ONCE)) + 1
    return [reviews.iloc[start:end] for start, end in pairwise([0, *cuts.tolist(), len(reviews)])]


def language_of(reviews: pd.DataFrame) -> Array:
    """Chinese, or else English: an unsupported language gets the English model's guess."""
    return np.where(reviews["language"] == "zh", "zh", "en")


def main_language(reviews: pd.DataFrame) -> str:
    return str(pd.Series(language_of(reviews)).mode()[0])


def distinct(reviews: pd.DataFrame) -> pd.DataFrame:
    """Each text once in a domain, in the order of its hash: a shuffle that is always the same."""
    ordered = reviews.sort_values(["text_hash", "domain", "review_id"])
    return ordered.drop_duplicates(["domain", "text_hash"], ignore_index=True)


def in_turns(reviews: pd.DataFrame, by: list[str], most: int) -> pd.DataFrame:
    """The first rows of each group in turn, so that a small group is kept whole."""
    turn = reviews.groupby(by).cumcount().to_numpy()
    return reviews.iloc[np.sort(turn.argsort(kind="stable")[:most])].reset_index(drop=True)
