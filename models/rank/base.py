"""The base of every rank method: it scores an item's distinct texts, and this ranks the reviews."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np
import pandas as pd

from crowdvoice.core.schema import ITEM_KEY
from crowdvoice.models.interface import Method
from crowdvoice.models.rank.item import Item, read_items
from crowdvoice.models.state import Array
from crowdvoice.models.training.context import Request

# Rounding makes true ties equal, whatever order their sums were taken in.
DECIMALS = 9


@dataclass(frozen=True)
class Verdict:
    """For each of an item's texts, a score of 0 or more, and whether it is noise."""

    scores: Array
    is_noise: Array

    @classmethod
    def without_noise(cls, scores: Array) -> "Verdict":
        return cls(scores, np.zeros(len(scores), dtype=bool))


class Ranker(Method):
    @abstractmethod
    def judge(self, item: Item) -> Verdict: ...

    def predict(self, reviews: pd.DataFrame, request: Request) -> pd.DataFrame:
        ranked = [_ranked(item, self.judge(item)) for item in read_items(reviews)]
        columns = zip(*ranked, strict=True) if ranked else [[np.zeros(0, int)]] * 4
        rows, credibility, rank, is_noise = map(np.concatenate, columns)
        named = reviews[[*ITEM_KEY, "review_id"]].iloc[rows].reset_index(drop=True)
        return named.assign(credibility=credibility, rank=rank, is_noise=is_noise)


def _ranked(item: Item, verdict: Verdict) -> tuple[Array, Array, Array, Array]:
    """Best first. Later copies queue behind every distinct text, so a top ten is ten texts."""
    scores = np.where(verdict.is_noise, 0.0, verdict.scores)
    shares = scores / scores.max() if scores.any() else 1.0 - verdict.is_noise
    credibility = shares.round(DECIMALS)[item.text_of]
    is_noise = verdict.is_noise[item.text_of]
    is_later_copy = np.ones(len(item.text_of), dtype=bool)
    is_later_copy[np.unique(item.text_of, return_index=True)[1]] = False
    order = np.lexsort((item.text_of, -credibility, is_later_copy, is_noise))
    return item.rows[order], credibility[order], np.arange(1, len(order) + 1), is_noise[order]
