"""`bench sentiment`: each domain is the target in turn. docs/sentiment.md gives the protocol."""

from collections.abc import Callable, Iterator
from functools import cache, partial

import numpy as np
import pandas as pd

from crowdvoice.bench.fitting import System, word_vectors
from crowdvoice.bench.plots import Plot
from crowdvoice.bench.saved_runs import Row, SavedRuns
from crowdvoice.bench.sentiment import sets
from crowdvoice.bench.sentiment.claims import against_rivals, against_single_sources
from crowdvoice.bench.sentiment.trials import FEATURES, Predictor, Predictors, Trial, blind
from crowdvoice.bench.tables import means
from crowdvoice.core.workspace import PathLike
from crowdvoice.models.sentiment.capability import polarity_figures
from crowdvoice.models.sentiment.labels import labels_of

RIVALS = tuple(System(name, name) for name in ("iddiwp", "dan", "man", "pblm"))
SINGLE = "single source, mean"
TARGETS = ("books", "dvd", "electronics", "kitchen", "airline", "airport", "lounge", "seat")
PLOTS = tuple(map(Plot, ("mean", *TARGETS)))
LAST_COLUMNS = ("mean", "mean sd", "balanced at 90%", "calibration at 90%")


def run(paper: bool, mirror: PathLike | None, kept: SavedRuns) -> pd.DataFrame:
    loaders = [sets.load_blitzer, sets.load_skytrax, *([] if paper else [sets.load_shopping])]
    runs = pd.DataFrame(row for load in loaders for row in measure_set(load(mirror), paper, kept))
    table = pd.concat(summarise(own, paper).assign(set=name) for name, own in runs.groupby("set"))
    order = sorted(table.columns.drop(["set", "method"]), key=LAST_COLUMNS.__contains__)
    claims = pd.DataFrame([*against_single_sources(runs), *(against_rivals(runs) if paper else [])])
    whole = pd.concat([table[["set", "method", *order]].round(1), claims.round(2)])
    return whole.reset_index(drop=True)


def measure_set(data: sets.DomainSet, paper: bool, kept: SavedRuns) -> Iterator[Row]:
    """A row for each target and system. The runs take turns: they share vectors and encodings."""
    text = pd.concat([blind(data.reviews), blind(data.more_text)])
    vectors = cache(lambda: word_vectors(text))
    for domain in data.reviews["domain"].unique():
        trial = Trial(data, domain, vectors)
        for name, fit in _families(trial, paper).items():
            title = f"{data.name}, {domain}: {name}{', as in the paper' if paper else ''}"
            yield from kept.rows(title, partial(_measure, trial, fit, paper))


def summarise(runs: pd.DataFrame, paper: bool) -> pd.DataFrame:
    """One set's table: each target's accuracy, then the means over targets.

    A column "x sd" is x's standard error over the test rows.
    """
    if not paper:
        singles = r"^from .*?(?=( \(SR\))?$)"
        runs = runs.assign(method=runs["method"].str.replace(singles, SINGLE, regex=True))
    table = means(runs, ["method"], []).set_index("method")
    scores, errors = (runs.pivot_table(x, "method", "target") for x in ("mean", "mean sd"))
    table["mean sd"] = errors.pow(2).sum(axis=1) ** 0.5 / errors.count(axis=1)
    by_target = scores.join(errors.add_suffix(" sd")).sort_index(axis=1) if paper else scores
    return table.join(by_target).reset_index()


def _families(trial: Trial, paper: bool) -> dict[str, Callable[[], Predictors]]:
    """The systems that are fitted, and kept, together."""
    ensembles = {features: partial(trial.ensembles, features) for features in FEATURES}
    if paper:
        return {**ensembles, **{each.label: partial(trial.rival, each) for each in RIVALS}}
    return {"ours and peers": trial.ours_and_peers, **ensembles}


def _measure(trial: Trial, fit: Callable[[], Predictors], paper: bool) -> Iterator[Row]:
    for name, predict in fit():
        accuracy = _figures(predict, trial.target)["accuracy"]
        error = np.sqrt(accuracy * (100 - accuracy) / len(trial.target))
        row = {"set": trial.data.name, "target": trial.domain, "method": name}
        yield row | {"mean": accuracy, "mean sd": error} | ({} if paper else _happy(predict, trial))


def _happy(predict: Predictor, trial: Trial) -> Row:
    figures = _figures(predict, trial.happy_target)
    return {
        "balanced at 90%": figures["balanced"],
        "calibration at 90%": figures["calibration_error"],
    }


def _figures(predict: Predictor, rows: pd.DataFrame) -> dict[str, float]:
    p_positive, cuts = predict(blind(rows))
    return polarity_figures(p_positive, p_positive >= cuts, labels_of(rows))
