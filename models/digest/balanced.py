"""Our default: whole sentences that say what a summary would, with complaints in proportion."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from crowdvoice.models.digest.beam import DECIMALS, Candidates, best_draft
from crowdvoice.models.digest.coverage import find_subjects, main_points
from crowdvoice.models.digest.document import Document, Selection
from crowdvoice.models.digest.expectation import Expectation, Usage
from crowdvoice.models.digest.overlap import Overlap, gains_alone, worth_of_uses
from crowdvoice.models.digest.picker import SentencePicker
from crowdvoice.models.digest.sentences import Sentences
from crowdvoice.models.digest.standalone import stand_alone
from crowdvoice.models.digest.tf_idf import tf_idf_of
from crowdvoice.models.nlp.lexicon import token_scores
from crowdvoice.models.state import Array

# A hair over a quarter, so that a cosine of just that is no repeat however its sum was rounded.
REPEAT_COSINE = 0.25 + 1e-12
# In a large item the most promising sentences all say the same, so only so many alike compete.
CANDIDATES_A_SIDE, MOST_ALIKE = 120, 6
# So many of a side's most promising sentences are compared at first. It is doubled if too few.
COMPARED_A_SIDE = 170


@dataclass(frozen=True)
class Study:
    """What is found for many items' sentences at once. Each array has a row for each sentence."""

    valences: Array
    leans: Array
    raises: Array
    expectation: Expectation

    @classmethod
    def of(cls, sentences: Sentences) -> "Study":
        valences, leans = token_scores(sentences.tokens), ~stand_alone(sentences)
        return cls(valences, leans, find_subjects(sentences), Expectation(sentences))


class Balanced(SentencePicker):
    def pick(self, document: Document) -> list[int]:
        return next(self.pick_each([document]))

    def pick_each(self, documents: Sequence[Document]) -> Iterator[list[int]]:
        studies = {each: Study.of(each) for each in {each.sentences for each in documents}}
        for document in documents:
            search = Search(document, studies[document.sentences])
            picked = search.by_ratio() if document.may_overrun else search.within_limit()
            yield search.in_reading_order(picked)


class Search:
    def __init__(self, document: Document, study: Study) -> None:
        self.document, rows = document, document.rows
        self.usage = Usage.of(document)
        self.worth = worth_of_uses(study.expectation.counts(self.usage))
        self.alone = gains_alone(self.usage, self.worth, len(rows))
        self.leans, valences = study.leans[rows], study.valences[rows]
        self.complains, self.points = valences < 0, main_points(study.raises[rows], valences)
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
        """Hundreds may be wanted, so each is the best of the side that is owed one."""
        selection, scores = Selection(self.document), self.alone / self.document.costs
        scores = (scores / (scores.max() + 1e-9)).round(DECIMALS) - 2 * self.leans
        repeats = self._repeats_among(np.arange(len(scores)))
        while selection.open.any():
            due = self.complains.mean() * (len(selection.picked) + 1)
            is_owed = due - self.complains[selection.picked].sum() >= 0.5
            scores = scores - 4 * repeats[selection.add_best(scores + (self.complains == is_owed))]
        return selection.picked

    def in_reading_order(self, picked: list[int]) -> list[int]:
        """The side that most reviews take first; within a side, as early as they came in theirs."""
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
