"""Writes each training loop's loss curve where `dvc plots show` finds it."""

import re
from pathlib import Path

import pandas as pd

from crowdvoice.core.files import write_text
from crowdvoice.models.training import LossPoint

DECIMALS = 5


def write_losses(folder: Path, method: str, points: list[LossPoint]) -> None:
    """A file for each loop and side, since a stage's plot draws one column."""
    curves = pd.DataFrame(points, columns=list(LossPoint._fields))
    by_side = curves.melt(["loop", "step"], var_name="side", value_name="loss").dropna()
    for (loop, side), curve in by_side.groupby(["loop", "side"]):
        name = re.sub(r"\W+", "-", f"{method} {loop} {side}".lower())
        rows = curve[["step", "loss"]].astype({"loss": float}).round(DECIMALS)
        write_text(folder / f"{name}.csv", rows.to_csv(index=False))
