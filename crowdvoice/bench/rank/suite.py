"""`bench rank`: every method against human judgements. See docs/methods/rank.md."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from crowdvoice.bench.fitting import System
from crowdvoice.bench.plots import Plot
from crowdvoice.bench.rank import paper as rank_paper
from crowdvoice.bench.rank.gaming import measure_climbs
from crowdvoice.bench.rank.sets import (
    RANK,
    AnswerSet,
    Fitter,
    load_asap,
    load_crowdwsa,
    systems_by_seed,
)
from crowdvoice.bench.saved_runs import Row, SavedRuns
from crowdvoice.bench.tables import means
from crowdvoice.core.workspace import PathLike

PLOTS = (
    Plot("top k"),
    Plot("top k", over="k"),
    Plot("top k", over="learning rate", is_logarithmic=True),
    Plot("spearman"),
)


def run(paper: bool, mirror: PathLike | None, kept: SavedRuns) -> pd.DataFrame:
    asap = load_asap(mirror)
    if paper:
        return rank_paper.compare(asap, kept)
    on_asap, on_crowdwsa = _runs(asap, kept), _runs(load_crowdwsa(mirror), kept)
    tables = (
        means(runs.sort_values("set", kind="stable"), ["set", "method"], [figure])
        for runs, figure in ((on_asap, "top k"), (on_crowdwsa, "gleu"))
    )
    claim = rank_paper.gain_over("cnn", on_asap[on_asap["set"] == asap.name])
    table = pd.concat([*tables, pd.DataFrame([claim])], ignore_index=True)
    return table.round({"repeated": 1, "padded": 1}).round(3)


def _runs(data: AnswerSet, kept: SavedRuns) -> pd.DataFrame:
    by_seed = systems_by_seed([System(name, name) for name in RANK.methods])
    return kept.table(
        {
            f"{data.name}, seed {seed}": partial(_measure, data, systems, seed)
            for seed, systems in by_seed.items()
        }
    )


def _measure(data: AnswerSet, systems: list[System], seed: int) -> Iterator[Row]:
    fitter = Fitter(data.answers, seed)
    for system in systems:
        predict = fitter.fit(system)
        ranked = predict(data.answers)
        figures = data.figures(ranked)
        if seed == 0:
            figures[data.name] |= measure_climbs(predict, data.answers, ranked)
        yield from ({"set": name, "method": system.label, **own} for name, own in figures.items())
