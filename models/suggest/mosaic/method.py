"""Draws remarks from related works by their merit, and joins them in pairs."""

from collections.abc import Iterable, Iterator
from typing import Any

from numpy.random import Generator

from crowdvoice.models.nlp.terms import STOP_WORDS, stem
from crowdvoice.models.state import State
from crowdvoice.models.suggest.base import COMMONPLACE_WORDS, Suggester
from crowdvoice.models.suggest.baselines.stock import stock_remarks
from crowdvoice.models.suggest.detokeniser import detokenise, join_remarks, words_of
from crowdvoice.models.suggest.filters import why_unfit
from crowdvoice.models.suggest.mosaic.bank import Remark, collect_remarks
from crowdvoice.models.suggest.mosaic.clauses import Clause
from crowdvoice.models.suggest.names import names_singer
from crowdvoice.models.suggest.related import Relatives, in_turns
from crowdvoice.models.suggest.works import Comment, Origin, Work
from crowdvoice.models.training.context import Context

# It bounds time and memory. Works and grades take turns.
MAX_COMMENTS = 25_000
# From each tier, for each draft that is wanted.
CANDIDATES, MIN_CANDIDATES = 20, 100
# In log odds, beside a remark's merit: for each of the tiers, and for naming the work's subjects.
TIER_BONUSES, SUBJECT_BONUS = (5.0, 4.0, 0.0), 0.5
STOCK_MERIT = -0.5
_SHARED_FREELY = STOP_WORDS | {"the", "a", "it", "this", "to", "for", "and", "of", "的", "了"}


class Mosaic(Suggester):
    def learn(self, comments: list[Comment], context: Context) -> None:
        read = [comments[at] for at in in_turns([each.origin for each in comments], MAX_COMMENTS)]
        self._keep(collect_remarks(read, self._is_usable))

    def propose(self, work: Work, origin: Origin, count: int, draw: Generator) -> Iterable[str]:
        candidates, merits = zip(*self._candidates(work, origin, count, draw), strict=True)
        # Sorting by merit plus Gumbel noise draws without replacement, by the softmax of merit.
        keys = draw.gumbel(merits)
        ranked = (candidates[at] for at in (-keys).argsort())
        return (join_remarks(first.text, second.text) for first, second in _paired(ranked))

    def facts(self) -> dict[str, Any]:
        return {"remarks": len(self.remarks)}

    def state(self) -> State:
        return super().state() | State(values={"origins": self.origins, "remarks": self.remarks})

    def restore(self, state: State) -> None:
        super().restore(state)
        saved = zip(state.values["origins"], state.values["remarks"], strict=True)
        self._keep((Origin(*origin), Remark(*remark)) for origin, remark in saved)

    def _keep(self, found: Iterable[tuple[Origin, Remark]]) -> None:
        pairs = list(found)
        self.origins, self.remarks = [each for each, _ in pairs], [each for _, each in pairs]
        self.relatives = Relatives(self.origins)

    def _is_usable(self, clause: Clause, origin: Origin) -> bool:
        if self.names.any_in(clause.words) or names_singer(clause.words, origin):
            return False
        is_copy = len(clause.words) > COMMONPLACE_WORDS and self.is_someones(clause.text)
        return not is_copy and not why_unfit(detokenise(clause.words))

    def _candidates(
        self, work: Work, origin: Origin, count: int, draw: Generator
    ) -> Iterator[tuple[Remark, float]]:
        """Each with its merit for this work.

        A remark on an unrelated item may name only what this one's own comments do.
        """
        subjects, tiers = work.common_words(), self.relatives.of(origin)
        wanted = max(CANDIDATES * count, MIN_CANDIDATES)
        for places, bonus in zip(tiers, TIER_BONUSES, strict=True):
            for at in draw.choice(len(places), min(wanted, len(places)), replace=False).tolist():
                remark = self.remarks[places[at]]
                is_apt = subjects.issuperset(remark.subjects)
                if is_apt or places is not tiers.domain:
                    gain = bonus + SUBJECT_BONUS * (is_apt and bool(remark.subjects))
                    yield remark, remark.merit + gain
        stock = stock_remarks(origin)
        for at, text in enumerate(stock):
            yield Remark(text, -1 - at, (), at < len(stock) / 2, STOCK_MERIT), STOCK_MERIT


def _paired(ranked: Iterable[Remark]) -> Iterator[tuple[Remark, Remark]]:
    """Each remark once, with the best that is someone else's and says something else."""
    waiting: list[tuple[Remark, frozenset[str]]] = []
    used = set()
    for remark in ranked:
        gist = frozenset(stem(word) for word in words_of(remark.text) if word not in _SHARED_FREELY)
        if gist in used:
            continue
        used.add(gist)
        for at, (other, other_gist) in enumerate(waiting):
            if other.source != remark.source and gist.isdisjoint(other_gist):
                del waiting[at]
                yield (remark, other) if remark.opens > other.opens else (other, remark)
                break
        else:
            waiting.append((remark, gist))
