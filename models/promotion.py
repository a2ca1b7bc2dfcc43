"""Who serves: the rules that choose among a capability's candidates and its champion."""

from dataclasses import dataclass
from math import sqrt

from pydantic import BaseModel

from crowdvoice.models.interface import Capability

# With no references the measure is a noisy proxy, so only a clear shortfall counts: this share of
# the rival's score for one unit, shrinking as the root of their number, down to the least.
MARGIN_FOR_ONE_UNIT, LEAST_MARGIN = 0.3, 0.05
# A trivial baseline can game a proxy, so against it only a collapse counts, on enough units.
COLLAPSE, UNITS_FOR_A_COLLAPSE = 0.5, 10


class LeaderboardEntry(BaseModel):
    """One model on the held-out rows. A model that could not be trained has only `faults`.

    A champion `misses_a_domain` if the store has one that its training never saw. One that
    `is_trial` could not have served, and so was trained only briefly.
    """

    method: str
    model_id: str | None = None
    score: float | None = None
    figures: dict[str, float] = {}
    units: int = 0
    has_references: bool = False
    tolerance: float = 0
    faults: list[str] = []
    steps: int = 0
    cut_short: bool = False
    is_trial: bool = False
    misses_a_domain: bool = False

    def falls_short_of(self, rival: "LeaderboardEntry") -> bool:
        assert self.score is not None and rival.score is not None
        is_same = self.method == rival.method
        # The held-out score may be blind to the new domain, and chance must not keep it out.
        if (self.has_references or is_same) and not (is_same and rival.misses_a_domain):
            return self.score < rival.score - self.tolerance
        margin = max(LEAST_MARGIN, MARGIN_FOR_ONE_UNIT / sqrt(max(self.units, 1)))
        return self.score < rival.score - margin * abs(rival.score)


@dataclass(frozen=True)
class Choice:
    """`winner` is None if nothing is fit to serve. `refusals` says why each other method lost."""

    winner: LeaderboardEntry | None
    reason: str
    refusals: dict[str, str]


def choose(
    capability: Capability,
    candidates: list[LeaderboardEntry],
    champion: LeaderboardEntry | None,
    pinned: str | None = None,
) -> Choice:
    """`champion` was scored again on the candidates' rows. The baseline is among the candidates."""
    sound = {each.method: each for each in candidates if not each.faults}
    refusals = {each.method: "; ".join(each.faults) for each in candidates if each.faults}
    baseline = sound.get(capability.baseline)
    if champion and (champion.faults or pinned not in (None, champion.method)):
        champion = None
    if champion and not pinned and _why_below_baseline(capability, champion, baseline):
        champion = None

    for candidate in sound.values():
        if pinned:
            why = None if candidate.method == pinned else f"params.yaml names {pinned}"
        else:
            why = _why_below_baseline(capability, candidate, baseline)
        if candidate.is_trial:
            why = "could not serve here, so it had only a short trial"
        if why := why or _why_below_champion(capability, candidate, champion):
            refusals[candidate.method] = why
    eligible = [each for each in sound.values() if each.method not in refusals]

    if eligible:
        winner = max(eligible, key=lambda each: _merit(capability, each))
        reason = _why_won(winner, pinned)
        outranked = [each.method for each in eligible if each is not winner]
        refusals |= dict.fromkeys(outranked, f"ranks below {winner.method}")
        return Choice(winner, reason, refusals)
    if champion:
        return Choice(champion, "no candidate was as good as the champion", refusals)
    if baseline and not pinned:
        del refusals[baseline.method]
        return Choice(baseline, "no method beat the baseline, so the baseline serves", refusals)
    return Choice(None, "no method is fit to serve", refusals)


def _merit(capability: Capability, entry: LeaderboardEntry) -> tuple[float, int]:
    """The score where there are references; otherwise only the order of our benchmarks."""
    score = entry.score if entry.has_references and entry.score is not None else 0.0
    return score, -list(capability.methods).index(entry.method)


def _why_below_baseline(
    capability: Capability, entry: LeaderboardEntry, baseline: LeaderboardEntry | None
) -> str | None:
    if entry.method == capability.baseline:
        return "is the baseline"
    if baseline is None:
        return None
    if entry.has_references and not baseline.falls_short_of(entry):
        return f"does not beat the baseline, {baseline.method}"
    if _merit(capability, entry) < _merit(capability, baseline):
        return f"ranks below the baseline, {baseline.method}, in the benchmarks"
    assert entry.score is not None and baseline.score is not None
    if entry.units >= UNITS_FOR_A_COLLAPSE and entry.score < COLLAPSE * baseline.score:
        return f"is far worse here than the baseline, {baseline.method}"
    return None


def _why_below_champion(
    capability: Capability, candidate: LeaderboardEntry, champion: LeaderboardEntry | None
) -> str | None:
    if champion is None:
        return None
    if candidate.falls_short_of(champion):
        return f"is worse here than the champion, {champion.method}"
    is_outranked = _merit(capability, candidate) < _merit(capability, champion)
    if is_outranked and candidate.method != champion.method:
        return f"ranks below {champion.method}"
    return None


def _why_won(winner: LeaderboardEntry, pinned: str | None) -> str:
    if pinned:
        return "params.yaml names it"
    if winner.has_references:
        return "it has the best score on the held-out rows"
    basis = "the data has no references, so the benchmarks decide"
    if winner.units < UNITS_FOR_A_COLLAPSE:
        return f"{basis}; too few items or reviews are held out ({winner.units}) to trust a score"
    return f"{basis}: it is their best method that does no clear harm on the held-out rows"
