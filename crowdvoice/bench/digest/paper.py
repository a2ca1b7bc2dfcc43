"""`bench digest --paper`: TP-CCI's comparison, ablations and claims, in five folds at four K."""

import time
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain
from statistics import fmean

import pandas as pd

from crowdvoice.bench.digest.measures import intensity
from crowdvoice.bench.digest.sets import Fitter, SummarySet, pooled
from crowdvoice.bench.fitting import System
from crowdvoice.bench.saved_runs import Row, SavedRuns
from crowdvoice.bench.tables import claim, is_ahead, means, untestable
from crowdvoice.models.digest.settings import DigestSettings

FOLDS = 5
RATIOS = (0.1, 0.2, 0.3, 0.4)
# Each fold trains a system once, near the paper's 21.3%, and asks it for every ratio.
TRAINING_RATIO = 0.2
AS_PUBLISHED = {"redundancy_weight": 1, "pick_price": 0, "content_weight": 0}
SYSTEMS = (
    System("TP-CCI", "paper"),
    System("phase 1 alone", "paper", {"phases": "first"}),
    System("phase 2 alone", "paper", {"phases": "second", "content_weight": 0}),
    System("rewards as published", "paper", AS_PUBLISHED),
    System("ASRL", "asrl"),
    System("REAPER", "reaper"),
    System("MMS-text", "mms"),
    System("SOSML", "sosml"),
    System("SummaRuNNer", "summarunner"),
    System("DQN-RNN", "dqn"),
    *(System(name, name) for name in ("greedy", "lexrank", "balanced", "random")),
)
WITH_SPREAD = ("ASR", "intensity", "highest")
DECIMALS = dict.fromkeys(["rouge1", "rouge2", "rougeL", "ASR", "ASR sd", "ms"], 2)
PAPER, HUMAN = "TP-CCI", "human summaries"
LEARNERS, GRAPHS = ["ASRL", "REAPER"], ["MMS-text", "SOSML"]
SUPERVISED = ["SummaRuNNer", "DQN-RNN"]
# The paper does not say how near is near. In points of ASR.
NEAR = 1.0


def paper_table(training: SummarySet, tested: SummarySet, kept: SavedRuns) -> pd.DataFrame:
    """Only `tested` is split, since settings were chosen on `training`. Spreads are over folds."""
    runs = kept.table(
        {f"fold {at}": partial(_fold_rows, at, training, tested, kept) for at in range(FOLDS)}
    )
    by_fold = means(runs.drop(columns="K"), ["method", "fold"], [])
    overall = means(by_fold.drop(columns="fold"), ["method"], WITH_SPREAD)
    by_ratio = means(runs.dropna(subset="K").drop(columns="fold"), ["K", "method"], WITH_SPREAD)
    parts = [
        by_ratio.sort_values("K", kind="stable").assign(set="At each ratio K"),
        overall.assign(set="Mean over the ratios"),
        pd.DataFrame(verdicts(runs)),
    ]
    return pd.concat(parts).set_index("set").reset_index().round(DECIMALS).round(3)


def _fold_rows(
    fold: int, training: SummarySet, tested: SummarySet, kept: SavedRuns
) -> Iterator[Row]:
    items = list(tested.references)
    test = tested.only(items[fold::FOLDS])
    others = tested.only([item for item in items if item not in test.references])
    fitter = Fitter(pooled([training, others]))
    for system in SYSTEMS:
        work = partial(_measure, system, fold, fitter, test)
        yield from kept.rows(f"fold {fold}: {system.label}", work)
    yield {"method": HUMAN, "fold": fold, **intensity(chain(*test.references.values()))}


def _measure(system: System, fold: int, fitter: Fitter, test: SummarySet) -> Iterator[Row]:
    """`ms` is the CPU time of a digest."""
    model = fitter.fit(system, DigestSettings(ratio=TRAINING_RATIO), seed=fold)
    # The first digests of a set also find its opinions, which is no part of a system's time.
    _ = test.upstream
    for ratio in RATIOS:
        started = time.process_time()
        digests = test.digests(model, DigestSettings(ratio=ratio))
        ms = 1000 * (time.process_time() - started) / len(digests)
        scores = test.rouge(digests)
        figures = {"ASR": fmean(scores.values()), **intensity(map(" ".join, digests.values()))}
        yield {"method": system.label, "fold": fold, "K": ratio, **scores, **figures, "ms": ms}


def verdicts(runs: pd.DataFrame) -> list[Row]:
    """Folds differ far more than systems do, so a claim is judged by the leads within each fold.

    Of several rivals, it gives the lead that is least certain.
    """
    asr, felt, highest = (
        runs.pivot_table(figure, "fold", "method") for figure in ("ASR", "intensity", "highest")
    )
    rivals = [*LEARNERS, *GRAPHS, *SUPERVISED]
    at_each_ratio = [own.pivot_table("intensity", "fold", "method") for _, own in runs.groupby("K")]
    least = min((_lead(each, PAPER, rivals) for each in at_each_ratio), key=_certain_part)
    own = runs[runs["method"] == PAPER].pivot_table("intensity", "fold", "K")
    return [
        _judged("ASR above random sentences", _lead(asr, PAPER, ["random"])),
        _judged("ASR above ASRL and REAPER", _lead(asr, PAPER, LEARNERS)),
        _judged("ASR above MMS-text and SOSML", _lead(asr, PAPER, GRAPHS)),
        _judged("ASR near the supervised rivals", _lead(asr, PAPER, SUPERVISED), -NEAR),
        _judged("ASR of both phases above phase 1", _lead(asr, PAPER, ["phase 1 alone"])),
        _judged("ASR of phase 1 above phase 2", _lead(asr, "phase 1 alone", ["phase 2 alone"])),
        _judged("Intensity above every rival, at every K", least),
        _judged("Highest intensity above every rival", _lead(highest, PAPER, rivals)),
        _judged("Intensity above human summaries", _lead(felt, PAPER, [HUMAN])),
        _judged("Intensity peaks at K = 20%", _lead(own, 0.2, list(own.columns.drop([0.2])))),
        untestable("Its figures on 200 Chinese books"),
    ]


def _lead(by_fold: pd.DataFrame, one: object, others: Sequence[object]) -> "pd.Series[float]":
    return min((by_fold[one] - by_fold[other] for other in others), key=_certain_part)


def _certain_part(leads: "pd.Series[float]") -> float:
    return leads.mean() - leads.std()


def _judged(label: str, leads: "pd.Series[float]", least: float = 0.0) -> Row:
    row = claim(label, is_ahead(leads, pd.Series([least])), measured=leads.mean())
    return row | {"measured sd": leads.std()}
