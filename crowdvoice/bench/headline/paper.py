"""The paper's experiment: its network's own output in every variant, and what it claims."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import cast

import pandas as pd

from crowdvoice.bench.fitting import System, context_for, request_for
from crowdvoice.bench.headline.sets import TitleSet
from crowdvoice.bench.saved_runs import Row, SavedRuns
from crowdvoice.bench.tables import claim, gain_claim, is_ahead, means, untestable
from crowdvoice.models.catalogue import CAPABILITIES
from crowdvoice.models.encoders.word_vectors import WordVectors
from crowdvoice.models.headline.base import AbstractiveHeadliner
from crowdvoice.models.headline.measures import title_figures, trust_figures
from crowdvoice.models.nlp.lines import Lines

HEADLINE = CAPABILITIES["headline"]
PLAIN, GATES, PAPER = "plain MMoE", "attention gates alone", "auxiliary, lambda 0.8 (paper)"
VARIANTS = (
    System("single tasks", "single"),
    System(PLAIN, "mmoe"),
    System(GATES, "paper", {"modification": "none"}),
    System("direct", "paper", {"modification": "direct"}),
    System(PAPER, "paper"),
)
SWEEP = tuple(
    System(f"auxiliary, lambda {x}", "paper", {"strength": x}) for x in (0.2, 0.4, 0.6, 1.0)
)
CURES = (
    System("paper + skip 0.3", "paper", {"skip": 0.3}),
    System("paper + pretrain 0.3", "paper", {"pretrain": 0.3}),
)
LAMBDAS = {PAPER: 0.8} | {system.label: system.settings["strength"] for system in SWEEP}
SEEDS = 3
WITH_SPREAD = ("rouge1", "rouge2", "rougeL", "accuracy")
# The better variant, the worse, the figure, and the paper's gain in percent of the worse.
CLAIMS = (
    (PAPER, PLAIN, "rougeL", 14.82),
    (GATES, PLAIN, "rougeL", 6.6),
    (PAPER, GATES, "rougeL", 7.7),
    (PAPER, PLAIN, "accuracy", 3.64),
)


def run_networks(
    data: TitleSet, systems: Sequence[System], vectors: WordVectors, kept: SavedRuns
) -> pd.DataFrame:
    """A row for each system and seed."""
    measure = partial(_measure, data, vectors)
    return kept.table(
        {
            f"{data.name}: {system.label}, seed {seed}": partial(measure, system, seed)
            for seed in range(SEEDS)
            for system in systems
        }
    )


def summarise(runs: pd.DataFrame) -> pd.DataFrame:
    return means(runs, ["method"], WITH_SPREAD)


def by_lambda(runs: pd.DataFrame) -> pd.DataFrame:
    points = runs.assign(method="auxiliary", **{"lambda": runs["method"].map(LAMBDAS)})
    swept = points[["method", "lambda", *WITH_SPREAD]].dropna(subset="lambda")
    return means(swept, ["method", "lambda"], WITH_SPREAD).sort_values("lambda")


def check_claims(runs: pd.DataFrame) -> Iterator[Row]:
    figures = runs.set_index("method")
    for better, worse, name, claimed in CLAIMS:
        label = f"{name}: % that {better} is above {worse}"
        yield gain_claim(label, figures[name][[better]], figures[name][[worse]], claimed)
    swept = figures["rougeL"][list(LAMBDAS)]
    best = max(LAMBDAS, key=lambda label: swept[[label]].mean())
    holds = all(is_ahead(swept[[PAPER]], swept[[system.label]]) for system in SWEEP)
    yield claim("rougeL: the best lambda", holds, LAMBDAS[PAPER], LAMBDAS[best])
    yield untestable("the same on NLPCC2017 news with the authors' sentiment labels")


def _measure(data: TitleSet, vectors: WordVectors, system: System, seed: int) -> list[Row]:
    """The first beam and the tower's verdict, with no guard: the paper has none."""
    request = request_for(HEADLINE)
    context = context_for(request, lambda: vectors, seed)
    method = cast(
        AbstractiveHeadliner, system.fit(HEADLINE, data.training, data.test[:0], context).method
    )
    proposals = method.compose(data.test, Lines.of(data.test), request)
    answered = data.test.assign(
        headline=[next(iter(each.drafts), "") for each in proposals],
        sentiment=["positive" if each.is_positive else "negative" for each in proposals],
    )
    return [{"method": system.label, **title_figures(answered), **trust_figures(answered)}]
