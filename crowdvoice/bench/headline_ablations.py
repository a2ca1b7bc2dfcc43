"""The paper's experiment: its network's own output in every variant, and what it claims."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

import pandas as pd
from joblib import Parallel, cpu_count, delayed

from crowdvoice.bench.headline_sets import TitleSet
from crowdvoice.bench.headline_trials import Trial, request
from crowdvoice.models.headline.base import Composer
from crowdvoice.models.headline.measures import title_figures, trust_figures
from crowdvoice.models.headline.wording import lines_of
from crowdvoice.models.vectors import WordVectors

log = logging.getLogger(__name__)

PLAIN, GATES, PAPER = "plain MMoE", "attention gates alone", "auxiliary, lambda 0.8 (paper)"
VARIANTS = (
    Trial("single tasks", "single"),
    Trial(PLAIN, "mmoe"),
    Trial(GATES, "paper", {"modification": "none"}),
    Trial("direct", "paper", {"modification": "direct"}),
    Trial(PAPER, "paper"),
)
SWEEP = tuple(
    Trial(f"auxiliary, lambda {x}", "paper", {"strength": x}) for x in (0.2, 0.4, 0.6, 1.0)
)
CURES = (
    Trial("paper + skip 0.3", "paper", {"skip": 0.3}),
    Trial("paper + pretrain 0.3", "paper", {"pretrain": 0.3}),
)
SEEDS = 3
# Each network trains on one thread, in a process that holds all the reviews.
MAX_PROCESSES = 4
WITH_SPREAD = ("rouge1", "rouge2", "rougeL", "accuracy")
# The better variant, the worse, the figure, and the paper's gain in percent of the worse.
CLAIMS = (
    (PAPER, PLAIN, "rougeL", 14.82),
    (GATES, PLAIN, "rougeL", 6.6),
    (PAPER, GATES, "rougeL", 7.7),
    (PAPER, PLAIN, "accuracy", 3.64),
)

Row = dict[str, Any]


def run_trials(
    data: TitleSet, trials: Sequence[Trial], vectors: WordVectors, kept: Path
) -> pd.DataFrame:
    """A row for each trial and seed."""
    seeded = [replace(trial, seed=seed) for seed in range(SEEDS) for trial in trials]
    parallel = Parallel(min(cpu_count(), MAX_PROCESSES), return_as="generator")
    rows = []
    for row in parallel(delayed(_measure)(trial, data, vectors, kept) for trial in seeded):
        rows.append(row)
        log.info("%s: network %d of %d, %s", data.name, len(rows), len(seeded), row["method"])
    return pd.DataFrame(rows)


def summarise(runs: pd.DataFrame) -> pd.DataFrame:
    """Means over seeds. "sd" is the standard deviation of the figure before it."""
    by_method = runs.groupby("method", sort=False)
    table = by_method.mean()[[*WITH_SPREAD, "commonest", "drops_negation", "contradicts"]]
    for name in WITH_SPREAD:
        table.insert(list(table).index(name) + 1, f"{name} sd", by_method[name].std())
    return table.reset_index()


def check_claims(runs: pd.DataFrame) -> Iterator[Row]:
    means = runs.groupby("method").mean()
    for better, worse, figure, claimed in CLAIMS:
        gain = 100 * (means[figure][better] / means[figure][worse] - 1)
        yield _claim(f"{figure}: % that {better} is above {worse}", claimed, gain, gain >= claimed)
    strengths = {PAPER: 0.8} | {trial.label: trial.settings["strength"] for trial in SWEEP}
    best = str(means["rougeL"][list(strengths)].idxmax())
    yield _claim("rougeL: the best lambda", 0.8, strengths[best], best == PAPER)


def _measure(trial: Trial, data: TitleSet, vectors: WordVectors, kept: Path) -> Row:
    """The first beam and the tower's verdict, with no guard: the paper has none."""
    method = cast(Composer, trial.fitted(data.training, data.test[:0], vectors, kept).method)
    proposals = method.compose(data.test, lines_of(data.test), request())
    answered = data.test.assign(
        headline=[next(iter(each.drafts), "") for each in proposals],
        sentiment=["positive" if each.is_positive else "negative" for each in proposals],
    )
    return {"method": trial.label, **title_figures(answered), **trust_figures(answered)}


def _claim(label: str, claimed: float, measured: float, holds: bool) -> Row:
    verdict = "yes" if holds else "no"
    return {"method": label, "claimed": claimed, "measured": measured, "holds": verdict}
