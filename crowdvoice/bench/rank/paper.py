"""`bench rank --paper`: Caps-Truth's comparison and ablations, and what it claims of them."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from crowdvoice.bench.fitting import System
from crowdvoice.bench.rank.sets import TOPS, AnswerSet, Fitter, systems_by_seed
from crowdvoice.bench.saved_runs import Row, SavedRuns
from crowdvoice.bench.tables import claim, gain_claim, is_ahead, means, means_with_worst
from crowdvoice.core.hashing import hash_fraction
from crowdvoice.core.schema import ITEM_KEY

RIVALS = ("cnn", "nn", "bigru", "crh")
ABLATIONS = {"no capsules": "none", "primary only": "primary", "semantic only": "semantic"}
OTHER_RATES = {f"learning rate {rate}": rate for rate in (0.0001, 0.001, 0.05, 0.1)}
CONTROL = "equal weights, no network"
SYSTEMS = (
    *(System(name, name) for name in ("paper", *RIVALS)),
    *(System(label, "paper", {"capsules": kept}) for label, kept in ABLATIONS.items()),
    System("no entropy term", "paper", {"entropy_weight": 0}),
    *(System(label, "paper", {"learning_rate": rate}) for label, rate in OTHER_RATES.items()),
    System(CONTROL, "mean"),
    System("weights by length, no network", "mean", {"weights": "length"}),
    *(System(name, name) for name in ("length", "random")),
)
PAPERS_RATE = 0.01
SMALL, LARGE = 2000, 8000
SIZES = {size: System(f"trained on {size:,}", "paper") for size in (SMALL, LARGE)}
CLAIMED_GAINS, CLAIMED_GAIN_ON_LESS_DATA = {"cnn": 12.46}, 2.16


def compare(data: AnswerSet, kept: SavedRuns) -> pd.DataFrame:
    small = _sample(data.answers, SMALL)
    # Both sizes rank the same answers: the top 90 of a larger pool would be better by that alone.
    trials = [(data.name, SYSTEMS, data.answers, data.answers)] + [
        (f"{data.name}, {SMALL:,} answers", (system,), _sample(data.answers, size), small)
        for size, system in SIZES.items()
    ]
    runs = kept.table(
        {
            f"the paper's experiment: {own[0].label}, seed {seed}": partial(
                _measure, name, own, Fitter(answers, seed), ranked, data
            )
            for name, systems, answers, ranked in trials
            for seed, own in systems_by_seed(systems).items()
        }
    )
    tables = [
        means_with_worst(runs, ["set", "method"], ["top k", "spearman"]).round(3),
        _by_k(runs).assign(set=f"{data.name}, by k"),
        _by_rate(runs).assign(set=f"{data.name}, by learning rate"),
        pd.DataFrame(check_claims(runs)),
    ]
    return pd.concat(tables, ignore_index=True)


def check_claims(runs: pd.DataFrame) -> Iterator[Row]:
    yield from (gain_over(other, runs) for other in (*RIVALS, *ABLATIONS, CONTROL))
    top_k = runs.set_index("method")["top k"]
    for one_layer in ("primary only", "semantic only"):
        label = f"% that {one_layer} is above no capsules"
        yield gain_claim(label, top_k[[one_layer]], top_k[["no capsules"]])
    is_best = all(is_ahead(top_k[["paper"]], top_k[[rate]]) for rate in OTHER_RATES)
    yield claim(f"learning rate {PAPERS_RATE} is above every other", is_best)
    small, large = (top_k[[system.label]] for system in SIZES.values())
    label = f"% that {SMALL:,} answers are above {LARGE:,}"
    yield gain_claim(label, small, large, CLAIMED_GAIN_ON_LESS_DATA)


def gain_over(other: str, runs: pd.DataFrame) -> Row:
    top_k = runs.set_index("method")["top k"]
    label = f"% that paper is above {other}"
    return gain_claim(label, top_k[["paper"]], top_k[[other]], CLAIMED_GAINS.get(other))


def _measure(
    name: str, systems: list[System], fitter: Fitter, ranked: pd.DataFrame, data: AnswerSet
) -> Iterator[Row]:
    for system in systems:
        figures = data.figures(fitter.fit(system)(ranked))[data.name]
        yield {"set": name, "method": system.label, **figures}


def _sample(answers: pd.DataFrame, size: int) -> pd.DataFrame:
    """Evenly from the items. A larger sample holds every smaller one."""
    shuffled = answers.sort_values("review_id", key=lambda ids: ids.map(hash_fraction))
    by_item = shuffled.groupby(ITEM_KEY)
    return by_item.head(size // by_item.ngroups)


def _by_k(runs: pd.DataFrame) -> pd.DataFrame:
    own = runs[runs["method"].isin(["paper", *RIVALS, *ABLATIONS])]
    points = pd.concat(own[["method"]].assign(k=k, **{"top k": own[f"k={k}"]}) for k in TOPS)
    return means(points, ["method", "k"], ["top k"]).round(3)


def _by_rate(runs: pd.DataFrame) -> pd.DataFrame:
    rates = runs["method"].map(OTHER_RATES | {"paper": PAPERS_RATE})
    points = pd.DataFrame({"method": "paper", "learning rate": rates, "top k": runs["top k"]})
    table = means(points.dropna(), ["method", "learning rate"], ["top k"])
    return table.sort_values("learning rate").round({"top k": 3, "top k sd": 3})
