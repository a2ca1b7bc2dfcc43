"""`bench sentiment`: each domain is the target in turn. See docs/methods/sentiment.md."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import product

import numpy as np
import pandas as pd

from crowdvoice.bench.fitting import System, word_vectors
from crowdvoice.bench.plots import Plot
from crowdvoice.bench.saved_runs import Row, SavedRuns
from crowdvoice.bench.sentiment import sets
from crowdvoice.bench.sentiment.claims import WINS, against_rivals, against_single_sources
from crowdvoice.bench.sentiment.trials import FEATURES, Predictor, Predictors, Trial, blind
from crowdvoice.bench.tables import means
from crowdvoice.core.workspace import PathLike
from crowdvoice.models.sentiment.capability import polarity_figures
from crowdvoice.models.sentiment.labels import labels_of

RIVALS = tuple(System(name, name) for name in ("iddiwp", "dan", "man", "pblm"))
CONTROLS = tuple(System(name, name) for name in ("tfidf", "majority"))
SINGLE = "single source, mean"
TARGETS = ("books", "dvd", "electronics", "kitchen", "airline", "airport", "lounge", "seat")
PLOTS = tuple(map(Plot, ("mean", *TARGETS)))
LAST_COLUMNS = (
    "mean",
    "mean sd",
    "mean se",
    "called positive",
    "balanced at 90%",
    "calibration at 90%",
)
# Of the paper's experiment. All share one set of word vectors.
SEEDS = 3


def run(paper: bool, mirror: PathLike | None, kept: SavedRuns) -> pd.DataFrame:
    loaders = sets.load_blitzer, sets.load_skytrax, sets.load_shopping
    runs = pd.DataFrame(row for load in loaders for row in measure_set(load(mirror), paper, kept))
    table = pd.concat(summarise(own, paper).assign(set=name) for name, own in runs.groupby("set"))
    order = sorted(table.columns.drop(["set", "method"]), key=LAST_COLUMNS.__contains__)
    claims = pd.DataFrame([*against_single_sources(runs), *(against_rivals(runs) if paper else [])])
    whole = pd.concat([table[["set", "method", *order]].round(1), claims.round(2)])
    return whole.reset_index(drop=True)


def measure_set(data: sets.DomainSet, paper: bool, kept: SavedRuns) -> Iterator[Row]:
    """A row for each seed, target and system. Runs take turns: they share vectors and encodings."""
    text = pd.concat([blind(data.reviews), blind(data.more_text)])
    vectors = cache(lambda: word_vectors(text))
    for seed, domain in product(range(SEEDS if paper else 1), data.reviews["domain"].unique()):
        trial = Trial(data, domain, vectors, seed)
        for name, fit in _families(trial, paper).items():
            title = f"{data.name}, {domain}: {name}{f', as in the paper, seed {seed}' * paper}"
            yield from kept.rows(title, partial(_measure, trial, fit, paper))


def summarise(runs: pd.DataFrame, paper: bool) -> pd.DataFrame:
    """One set's table: each target's accuracy, then the means over targets.

    A column "x sd" is x's standard deviation over seeds, and "mean se" is the mean's standard
    error over the test rows.
    """
    if not paper:
        singles = r"^from .*?(?=( \(SR\))?$)"
        runs = runs.assign(method=runs["method"].str.replace(singles, SINGLE, regex=True))
    by_seed = means(runs, ["method", "seed"], []).drop(columns="seed")
    table = means(by_seed, ["method"], ["mean"] * paper).set_index("method")
    scores, errors = (runs.pivot_table(x, "method", "target") for x in ("mean", "mean se"))
    table["mean se"] = errors.pow(2).sum(axis=1) ** 0.5 / errors.count(axis=1)
    if paper:
        spreads = runs.groupby(["method", "target"])["mean"].std().unstack()
        scores = scores.join(spreads.add_suffix(" sd")).sort_index(axis=1)
    return table.join(scores).reset_index()


def _families(trial: Trial, paper: bool) -> dict[str, Callable[[], Predictors]]:
    """The systems that are fitted, and kept, together."""
    ensembles = {features: partial(trial.ensembles, features) for features in FEATURES}
    if not paper:
        return {"ours and peers": trial.ours_and_peers, **ensembles}
    others = [*CONTROLS, *(RIVALS if trial.data.name in WINS else ())]
    return {**ensembles, **{each.label: partial(trial.rival, each) for each in others}}


def _measure(trial: Trial, fit: Callable[[], Predictors], paper: bool) -> Iterator[Row]:
    for name, predict in fit():
        figures = _figures(predict, trial.target)
        accuracy = figures["accuracy"]
        row = {"set": trial.data.name, "target": trial.domain, "seed": trial.seed, "method": name}
        error = np.sqrt(accuracy * (100 - accuracy) / len(trial.target))
        more = {"called positive": figures["called positive"]} if paper else _happy(predict, trial)
        yield row | {"mean": accuracy, "mean se": error} | more


def _happy(predict: Predictor, trial: Trial) -> Row:
    figures = _figures(predict, trial.happy_target)
    return {
        "balanced at 90%": figures["balanced"],
        "calibration at 90%": figures["calibration_error"],
    }


def _figures(predict: Predictor, rows: pd.DataFrame) -> dict[str, float]:
    p_positive, cuts = predict(blind(rows))
    is_positive = p_positive >= cuts
    figures = polarity_figures(p_positive, is_positive, labels_of(rows))
    return figures | {"called positive": 100 * float(is_positive.mean())}
