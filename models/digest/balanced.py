"""Our default: whole sentences that say what a summary would, with complaints in proportion."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import poisson

from crowdvoice.models.digest.document import Document, Quote, Selection
from crowdvoice.models.digest.expectation import expected_counts, grams_of
from crowdvoice.models.digest.lexrank import tf_idf
from crowdvoice.models.digest.picker import SentencePicker
from crowdvoice.models.digest.standalone import stands_alone
from crowdvoice.models.sentiment.lexicon import lexicon_scores
from crowdvoice.models.state import Array

# A person's summary, against the digest's room.
SUMMARY_LENGTH = 0.75
# In expected F1: what a complaint share that is wholly wrong costs, and each sentence that leans.
BALANCE_WEIGHT, LEANING_COST = 0.12, 0.05
REPEAT_COSINE = 0.25
MOST_USES = 5
CANDIDATES, BEAM = 200, 24


@dataclass(frozen=True)
class Draft:
    """`said` counts the draft's uses of each word and pair; `overlap` is what they are worth."""

    picked: tuple[int, ...]
    said: Counter[str]
    overlap: float
    cost: float


class Balanced(SentencePicker):
    def pick(self, document: Document) -> list[int]:
        search = Search(document)
        picked = search.by_ratio() if document.may_overrun else search.within_limit()
        return search.in_reading_order(picked)


class Search:
    def __init__(self, document: Document) -> None:
        self.document, quotes = document, document.quotes
        self.grams = [Counter(_grams(quote, 1) + _grams(quote, 2)) for quote in quotes]
        self.worth = _worth_of_uses(quotes)
        self.leans = np.array([not stands_alone(quote) for quote in quotes])
        self.moods = lexicon_scores(pd.DataFrame({"sentences": [[q.sentence] for q in quotes]}))
        self.complains = self.moods < 0
        self.vectors = tf_idf([quote.terms for quote in quotes])
        self.alone = np.array([self._gain(Counter(), at) for at in range(len(quotes))])

    def within_limit(self) -> tuple[int, ...]:
        """Beam search for the highest merit."""
        costs, candidates = self.document.costs, self._candidates()
        chosen = self.vectors[candidates]
        repeats = (chosen @ chosen.T).toarray() > REPEAT_COSINE
        np.fill_diagonal(repeats, True)
        place = {at: number for number, at in enumerate(candidates)}
        beam, finished = [Draft((), Counter(), 0.0, 0.0)], []
        while beam:
            longer: dict[frozenset[int], tuple[float, Draft, int]] = {}
            for draft in beam:
                is_open = ~repeats[[place[at] for at in draft.picked]].any(axis=0)
                for at in candidates[
                    is_open & (costs[candidates] + draft.cost <= self.document.room)
                ].tolist():
                    picked, overlap = (
                        (*draft.picked, at),
                        draft.overlap + self._gain(draft.said, at),
                    )
                    merit = self._merit(picked, overlap, draft.cost + costs[at])
                    longer.setdefault(frozenset(picked), (merit, draft, at))
            best = sorted(longer.values(), key=lambda each: -each[0])[:BEAM]
            beam = [self._extended(draft, at) for _, draft, at in best]
            finished += [(best[0][0], beam[0].picked)] if beam else []
        return max(finished, key=lambda each: each[0])[1]

    def by_ratio(self) -> tuple[int, ...]:
        """Hundreds of sentences may be wanted, so they are taken greedily."""
        selection, scores = Selection(self.document), self.alone / self.document.costs
        scores = scores / (scores.max() + 1e-9) - 2 * self.leans
        while selection.open.any():
            owed = (
                self.complains.mean() * (len(selection.picked) + 1)
                - self.complains[selection.picked].sum()
            )
            at = selection.add_best(scores + (self.complains == (owed >= 0.5)))
            scores = scores - 4 * (
                (self.vectors @ self.vectors[[at]].T).toarray()[:, 0] > REPEAT_COSINE
            )
        return tuple(selection.picked)

    def in_reading_order(self, picked: tuple[int, ...]) -> list[int]:
        """The side that most reviews take first; within a side, as early as they came in theirs."""
        is_minority = self.complains != (self.complains.mean() > 0.5)
        return sorted(
            picked, key=lambda at: (is_minority[at], self.document.quotes[at].position, at)
        )

    def _candidates(self) -> Array:
        """The most promising that fit, complaints and others in proportion."""
        costs = self.document.costs
        promise = self.alone / (costs + 5) - self.leans - 2 * (costs > self.document.room)
        order = np.argsort(-promise.round(9), kind="stable")
        complaints = int(np.ceil(CANDIDATES * self.complains.mean()))
        sides = (
            order[self.complains[order]][:complaints],
            order[~self.complains[order]][:CANDIDATES],
        )
        return np.concatenate(sides)

    def _gain(self, said: Counter[str], at: int) -> float:
        uses = self.grams[at].items()
        return sum(sum(self.worth[gram][said[gram] : said[gram] + count]) for gram, count in uses)

    def _merit(self, picked: tuple[int, ...], overlap: float, cost: float) -> float:
        f1 = 2 * overlap / (cost + SUMMARY_LENGTH * self.document.room)
        imbalance = abs(
            sum(self.complains[at] for at in picked) / len(picked) - self.complains.mean()
        )
        return round(
            float(
                f1
                - BALANCE_WEIGHT * imbalance
                - LEANING_COST * sum(self.leans[at] for at in picked)
            ),
            9,
        )

    def _extended(self, draft: Draft, at: int) -> Draft:
        overlap, cost = self._gain(draft.said, at), self.document.costs[at]
        return Draft(
            (*draft.picked, at),
            draft.said + self.grams[at],
            draft.overlap + overlap,
            draft.cost + cost,
        )


def _grams(quote: Quote, length: int) -> list[str]:
    return grams_of(quote.sentence["tokens"], quote.sentence["tags"], length)


def _worth_of_uses(quotes: list[Quote]) -> dict[str, list[float]]:
    """A word's k-th use is worth the chance that a summary uses it k times or more."""
    expected = expected_counts(quotes, 1) | expected_counts(quotes, 2)
    chances = poisson.sf(np.arange(MOST_USES), np.array(list(expected.values()))[:, None])
    return dict(zip(expected, chances.tolist(), strict=True))
