"""`bench digest --paper`: TP-CCI's comparison and ablations, in five folds and at four ratios K."""

import time
from collections.abc import Iterator
from functools import partial
from itertools import chain
from statistics import fmean

import pandas as pd

from crowdvoice.bench.digest.claims import HUMAN, verdicts
from crowdvoice.bench.digest.measures import intensity
from crowdvoice.bench.digest.sets import SummarySet, Trainer, pooled
from crowdvoice.bench.fitting import System
from crowdvoice.bench.saved_runs import Row, SavedRuns
from crowdvoice.bench.tables import means
from crowdvoice.models.digest.settings import DigestSettings

FOLDS = 5
RATIOS = (0.1, 0.2, 0.3, 0.4)
# Each fold trains a system once, near the paper's 21.3%, and asks it for every ratio.
TRAINING_RATIO = 0.2
SYSTEMS = (
    System("TP-CCI", "paper"),
    System("phase 1 alone", "paper", {"phases": "first"}),
    System("phase 2 alone", "paper", {"phases": "second", "content_weight": 0}),
    System("rewards as published", "paper", {"redundancy_weight": 1, "content_weight": 0}),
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
    trainer = Trainer(pooled([training, others]))
    for system in SYSTEMS:
        work = partial(_measure, system, fold, trainer, test)
        yield from kept.rows(f"fold {fold}: {system.label}", work)
    yield {"method": HUMAN, "fold": fold, **intensity(chain(*test.references.values()))}


def _measure(system: System, fold: int, trainer: Trainer, test: SummarySet) -> Iterator[Row]:
    """`ms` is the CPU time of a digest."""
    model = trainer.fit(system, DigestSettings(ratio=TRAINING_RATIO), seed=fold)
    for ratio in RATIOS:
        started = time.process_time()
        digests = test.digests(model, DigestSettings(ratio=ratio))
        ms = 1000 * (time.process_time() - started) / len(digests)
        scores = test.rouge(digests)
        figures = {"ASR": fmean(scores.values()), **intensity(map(" ".join, digests.values()))}
        yield {"method": system.label, "fold": fold, "K": ratio, **scores, **figures, "ms": ms}
