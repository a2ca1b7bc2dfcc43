"""The claims of TP-CCI's paper, judged on the folds of `bench digest --paper`."""

from collections.abc import Sequence

import pandas as pd

from crowdvoice.bench.saved_runs import Row
from crowdvoice.bench.tables import claim, is_ahead, untestable

PAPER, HUMAN = "TP-CCI", "human summaries"
LEARNERS, GRAPHS = ["ASRL", "REAPER"], ["MMS-text", "SOSML"]
SUPERVISED = ["SummaRuNNer", "DQN-RNN"]
# The paper does not say how near is near. In points of ASR.
NEAR = 1.0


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
