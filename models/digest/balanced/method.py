"""Scores each sentence, and searches among the most promising.

A digest earns more for making an item's main points.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from crowdvoice.models.digest.balanced.beam_search import (
    DECIMALS,
    Candidates,
    Overlap,
    best_draft,
    gains_alone,
    worth_of_uses,
)
from crowdvoice.models.digest.balanced.expected_counts import ExpectedCounts, GramUsage
from crowdvoice.models.digest.balanced.points import PointsMade
from crowdvoice.models.digest.balanced.standalone import stand_alone
from crowdvoice.models.digest.base import Digester
from crowdvoice.models.digest.document import Document, Selection
from crowdvoice.models.digest.sentences import Sentences
from crowdvoice.models.digest.tf_idf import tf_idf_of
from crowdvoice.models.nlp.opinions import tones_of
from crowdvoice.models.state import Array
from crowdvoice.models.training.context import Request

# A hair over a quarter, so that a cosine of just that is no repeat however its sum was rounded.
REPEAT_COSINE = 0.25 + 1e-12
# In a large item the most promising sentences all say the same, so only so many alike compete.
CANDIDATES_A_SIDE, MOST_ALIKE = 120, 6
# So many of a side's most promising sentences are compared at first. It is doubled if too few.
COMPARED_A_SIDE = 170
# In an item that has this many main points, a sentence that makes none is charged as this share
# of one that leans on another.
MANY_POINTS, POINTLESS_SHARE = 4, 0.2


@dataclass(frozen=True)
class SentenceFeatures:
    """What is found for many items' sentences at once. Each array has a row for each sentence."""

    valences: Array
    leans: Array
    made: PointsMade
    expectation: ExpectedCounts

    @classmethod
    def of(cls, sentences: Sentences, request: Request) -> "SentenceFeatures":
        valences, leans = (
            tones_of(sentences.as_spans(), request.upstream).valence,
            ~stand_alone(sentences),
        )
        made = PointsMade.of(sentences, request.upstream)
        return cls(valences, leans, made, ExpectedCounts(sentences))


class Balanced(Digester):
    def pick_each(self, documents: Sequence[Document], request: Request) -> Iterator[list[int]]:
        found = {
            each: SentenceFeatures.of(each, request)
            for each in {each.sentences for each in documents}
        }
        for document in documents:
            search = Search(document, found[document.sentences])
            picked = search.by_ratio() if document.may_overrun else search.within_limit()
            yield search.in_reading_order(picked)


class Search:
    def __init__(self, document: Document, features: SentenceFeatures) -> None:
        self.document, rows = document, document.rows
        self.usage = GramUsage.of(document)
        self.worth = worth_of_uses(features.expectation.counts(self.usage))
        self.alone = gains_alone(self.usage, self.worth, len(rows))
        self.complains, self.points = features.valences[rows] < 0, features.made.main(rows)
        is_pointless = ~self.points.any(axis=1) & (self.points.shape[1] >= MANY_POINTS)
        self.leans = features.leans[rows] + POINTLESS_SHARE * is_pointless
        self.vectors = tf_idf_of(document)

    def within_limit(self) -> list[int]:
        quotes, repeats = self._candidates()
        candidates = Candidates(
            Overlap(self.usage, self.worth, quotes, len(self.alone)),
            self.document.costs[quotes],
            self.complains[quotes],
            self.leans[quotes],
            self.points[quotes],
            repeats,
        )
        best = best_draft(candidates, self.document.room, float(self.complains.mean()))
        return list(quotes[best].tolist())

    def by_ratio(self) -> list[int]:
        """Greedy, since hundreds may be wanted. Each pick is from the side short of its share."""
        selection, scores = Selection(self.document), self.alone / self.document.costs
        scores = (scores / (scores.max() + 1e-9)).round(DECIMALS) - 2 * self.leans
        repeats = self._repeats_among(np.arange(len(scores)))
        while selection.open.any():
            due = self.complains.mean() * (len(selection.picked) + 1)
            is_owed = due - self.complains[selection.picked].sum() >= 0.5
            scores = scores - 4 * repeats[selection.add_best(scores + (self.complains == is_owed))]
        return selection.picked

    def in_reading_order(self, picked: list[int]) -> list[int]:
        """The majority's side first, and within a side by the sentence's place in its review."""
        is_minority = self.complains != (self.complains.mean() > 0.5)
        position = self.document.sentences.position[self.document.rows]
        return sorted(picked, key=lambda at: (is_minority[at], position[at], at))

    def _candidates(self) -> tuple[Array, Array]:
        """The quotes that compete, in order, and which of them repeat which."""
        costs = self.document.costs
        worth = self.alone * (1 + self.points.max(axis=1, initial=0))
        promise = (worth / (costs + 5)).round(DECIMALS) - self.leans
        order = np.argsort(-promise, kind="stable")
        order = order[costs[order] <= self.document.room]
        sides, depth = [order[self.complains[order] == side] for side in (0, 1)], COMPARED_A_SIDE
        while True:
            compared = np.sort(np.concatenate([side[:depth] for side in sides]))
            repeats = self._repeats_among(compared)
            taken = [_unlike(np.searchsorted(compared, side[:depth]), repeats) for side in sides]
            if all(
                len(own) == CANDIDATES_A_SIDE or len(side) <= depth
                for own, side in zip(taken, sides, strict=True)
            ):
                places = np.array(sorted(taken[0] + taken[1]), int)
                return compared[places], repeats[places][:, places]
            depth *= 2

    def _repeats_among(self, quotes: Array) -> Array:
        vectors = self.vectors if len(quotes) == len(self.alone) else self.vectors[quotes]
        repeats: Array = (vectors @ vectors.T).toarray() > REPEAT_COSINE
        np.fill_diagonal(repeats, True)
        return repeats


def _unlike(order: Array, repeats: Array) -> list[int]:
    """The first `CANDIDATES_A_SIDE`, passing over any that repeats too many of those before it."""
    alike, taken = np.zeros(len(repeats), np.int16), []
    for at in order.tolist():
        if alike[at] < MOST_ALIKE:
            alike += repeats[at]
            taken.append(at)
            if len(taken) == CANDIDATES_A_SIDE:
                break
    return taken
