"""Our default: whole sentences that say what a summary would, with complaints in proportion."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from crowdvoice.models.digest.coverage import main_points
from crowdvoice.models.digest.document import Document, Selection
from crowdvoice.models.digest.expectation import Overlap
from crowdvoice.models.digest.lexrank import tf_idf
from crowdvoice.models.digest.picker import SentencePicker
from crowdvoice.models.digest.standalone import stands_alone
from crowdvoice.models.sentiment.lexicon import lexicon_scores
from crowdvoice.models.state import Array

# A person's summary, against the digest's room.
SUMMARY_LENGTH = 0.75
# In expected F1: what a complaint share that is wholly wrong costs, and each sentence that leans.
BALANCE_WEIGHT, LEANING_COST = 0.12, 0.15
# And what it earns to make a side's commonest point.
POINT_WORTH = 0.02
REPEAT_COSINE = 0.25
# In a large item the most promising sentences all say the same, so only so many alike compete.
CANDIDATES_A_SIDE, MOST_ALIKE = 120, 6
BEAM = 24
# Rounding makes true ties equal, whatever order their sums were taken in.
DECIMALS = 9


@dataclass(frozen=True)
class Draft:
    """`said` counts its uses of each word and pair, and `overlap` is what they are worth."""

    picked: tuple[int, ...]
    said: Array
    overlap: float
    merit: float


class Balanced(SentencePicker):
    def pick(self, document: Document) -> list[int]:
        search = Search(document)
        picked = search.by_ratio() if document.may_overrun else search.within_limit()
        return search.in_reading_order(picked)


class Search:
    def __init__(self, document: Document) -> None:
        self.document, quotes = document, document.quotes
        self.overlap = Overlap.of(quotes)
        self.alone = self.overlap.gains(self.overlap.nothing_said())
        self.leans = np.array([not stands_alone(quote) for quote in quotes])
        sentences = pd.DataFrame({"sentences": [[quote.sentence] for quote in quotes]})
        valences = lexicon_scores(sentences)
        self.complains, self.points = valences < 0, main_points(quotes, valences)
        vectors = tf_idf([quote.terms for quote in quotes])
        self.repeats = (vectors @ vectors.T > REPEAT_COSINE).toarray() | np.eye(
            len(quotes), dtype=bool
        )

    def within_limit(self) -> list[int]:
        """Beam search for the highest merit."""
        is_candidate = self._candidates()
        overlap = self.overlap.among(is_candidate)
        beam, finished = [Draft((), overlap.nothing_said(), 0.0, 0.0)], []
        while beam:
            gains = np.array([overlap.gains(draft.said) for draft in beam])
            merits = np.array(
                [self._merits(*each, is_candidate) for each in zip(beam, gains, strict=True)]
            )
            longer: dict[frozenset[int], Draft] = {}
            for place in np.argsort(-merits, axis=None, kind="stable").tolist():
                number, at = divmod(place, merits.shape[1])
                if len(longer) == BEAM or merits[number, at] == -np.inf:
                    break
                draft = beam[number]
                if (key := frozenset((*draft.picked, at))) not in longer:
                    said, worth = overlap.after(draft.said, at), draft.overlap + gains[number, at]
                    longer[key] = Draft((*draft.picked, at), said, worth, merits[number, at])
            beam = list(longer.values())
            finished += beam[:1]
        return list(max(finished, key=lambda draft: draft.merit).picked)

    def by_ratio(self) -> list[int]:
        """Hundreds may be wanted, so each is the best of the side that is owed one."""
        selection, scores = Selection(self.document), self.alone / self.document.costs
        scores = (scores / (scores.max() + 1e-9)).round(DECIMALS) - 2 * self.leans
        while selection.open.any():
            due = self.complains.mean() * (len(selection.picked) + 1)
            is_owed = due - self.complains[selection.picked].sum() >= 0.5
            scores = (
                scores - 4 * self.repeats[selection.add_best(scores + (self.complains == is_owed))]
            )
        return selection.picked

    def in_reading_order(self, picked: list[int]) -> list[int]:
        """The side that most reviews take first; within a side, as early as they came in theirs."""
        is_minority = self.complains != (self.complains.mean() > 0.5)
        return sorted(
            picked, key=lambda at: (is_minority[at], self.document.quotes[at].position, at)
        )

    def _candidates(self) -> Array:
        costs = self.document.costs
        worth = self.alone * (1 + self.points.max(axis=1, initial=0))
        promise = (worth / (costs + 5)).round(DECIMALS) - self.leans
        order = np.argsort(-promise, kind="stable")
        is_candidate = np.zeros(len(costs), dtype=bool)
        for side in (self.complains, ~self.complains):
            alike, taken = np.zeros(len(costs)), 0
            for at in order[(side & (costs <= self.document.room))[order]]:
                if alike[at] < MOST_ALIKE and taken < CANDIDATES_A_SIDE:
                    is_candidate[at], alike, taken = True, alike + self.repeats[at], taken + 1
        return is_candidate

    def _merits(self, draft: Draft, gains: Array, is_candidate: Array) -> Array:
        """Of the draft with each sentence added; minus infinity where that is not allowed."""
        picked, room = list(draft.picked), self.document.room
        costs = self.document.costs + self.document.costs[picked].sum()
        f1 = 2 * (draft.overlap + gains) / (costs + SUMMARY_LENGTH * room)
        shares = (self.complains + self.complains[picked].sum()) / (len(picked) + 1)
        made = np.maximum(self.points, self.points[picked].max(axis=0, initial=0))
        merits = (
            f1
            + POINT_WORTH * made.sum(axis=1)
            - BALANCE_WEIGHT * np.abs(shares - self.complains.mean())
            - LEANING_COST * (self.leans + self.leans[picked].sum())
        )
        is_open = is_candidate & (costs <= room) & ~self.repeats[picked].any(axis=0)
        return np.where(is_open, merits.round(DECIMALS), -np.inf)
