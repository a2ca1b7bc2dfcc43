"""`bench digest`: our methods against human summaries. See docs/methods/digest.md."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from statistics import fmean

import pandas as pd

from crowdvoice.bench.digest import measures
from crowdvoice.bench.digest.paper import paper_table
from crowdvoice.bench.digest.peers import oracle, require_sumy, sumy_lexrank
from crowdvoice.bench.digest.sets import (
    DIGEST,
    TEST_FILES,
    TRAINING_FILES,
    WHOLES,
    Digests,
    Fitter,
    SummarySet,
    pooled,
    read_set,
)
from crowdvoice.bench.fitting import System
from crowdvoice.bench.plots import Plot
from crowdvoice.bench.saved_runs import Row, SavedRuns
from crowdvoice.bench.tables import means, means_with_worst
from crowdvoice.core.workspace import PathLike
from crowdvoice.models.digest.capability import RIVALS
from crowdvoice.models.digest.settings import DigestSettings

WORDS = 70
SEEDS = {"random": 20, "paper": 5, "greedy": 5, "centroid": 5}
# They learn from no summary, so they can be measured on every item that has one.
SELF_TAUGHT = ("paper", "greedy", "lexrank", "random")
PEERS: dict[str, Callable[[list[str], list[str]], list[str]]] = {
    "sumy": lambda sentences, _: sumy_lexrank(sentences, WORDS),
    "oracle": partial(oracle, words=WORDS),
}
PLOTS = (
    *(Plot(figure) for figure in ("rouge1", "ASR", "intensity", "ms")),
    *(Plot(figure, over="K") for figure in ("ASR", "intensity", "highest")),
)


def run(paper: bool, mirror: PathLike | None, kept: SavedRuns) -> pd.DataFrame:
    if not paper:
        require_sumy()
    training = pooled([read_set(name, mirror) for name in TRAINING_FILES])
    tests = {name: read_set(name, mirror) for name in TEST_FILES}
    if paper:
        return paper_table(training, pooled(list(tests.values())), kept)
    wholes = {name: pooled([read_set(x, mirror) for x in files]) for name, files in WHOLES.items()}
    tables = Comparison(Fitter(training), tests).table(kept), _self_taught(wholes, kept)
    return pd.concat(tables, ignore_index=True)


def _self_taught(wholes: dict[str, SummarySet], kept: SavedRuns) -> pd.DataFrame:
    """Each method is fitted on the reviews that it digests, as `crowdvoice digest FILE` does."""
    runs = kept.table(
        {
            f"{name}: {method}, seed {seed}": partial(_measure_self_taught, name, own, method, seed)
            for name, own in wholes.items()
            for method in SELF_TAUGHT
            for seed in range(SEEDS.get(method, 1))
        }
    )
    return means_with_worst(runs, ["set", "method"], ["rouge1"]).round(2)


def _measure_self_taught(name: str, whole: SummarySet, method: str, seed: int) -> list[Row]:
    options = DigestSettings(words=WORDS)
    model = Fitter(whole).fit(System(method, method), options, seed)
    return [{"set": name, "method": method, **whole.rouge(whole.digests(model, options))}]


class Comparison:
    def __init__(self, fitter: Fitter, tests: dict[str, SummarySet]) -> None:
        self._fitter, self._tests = fitter, tests

    def table(self, kept: SavedRuns) -> pd.DataFrame:
        """Means and spreads are over seeds. The runs share word vectors, so they go one by one."""
        rows = []
        for method in (*(name for name in DIGEST.methods if name not in RIVALS), *PEERS):
            for seed in range(SEEDS.get(method, 1)):
                rows += kept.rows(f"{method}, seed {seed}", partial(self._measure, method, seed))
        table = means(pd.DataFrame(rows), ["set", "method"], with_spread=["rouge1"])
        return table.sort_values(["set", "rouge1"], ignore_index=True).round(2)

    def _measure(self, method: str, seed: int) -> Iterator[Row]:
        digest = self._digester(method, seed)
        for name, test in self._tests.items():
            digests = digest(test)
            readability = _readability(test, digests, self._complaints[name])
            yield {"set": name, "method": method, **test.rouge(digests), **readability}

    def _digester(self, method: str, seed: int) -> Callable[[SummarySet], Digests]:
        if peer := PEERS.get(method):
            return lambda test: {
                x: peer(test.sentences(x), own) for x, own in test.references.items()
            }
        options = DigestSettings(words=WORDS)
        model = self._fitter.fit(System(method, method), options, seed)
        return lambda test: test.digests(model, options)

    @cached_property
    def _complaints(self) -> dict[str, set[str]]:
        return {
            name: measures.find_complaints([s for x in test.references for s in test.sentences(x)])
            for name, test in self._tests.items()
        }


def _readability(test: SummarySet, digests: Digests, complaints: set[str]) -> dict[str, float]:
    pairs = [(digest, test.sentences(item)) for item, digest in digests.items()]
    return {
        "dangling": measures.dangling_share(list(digests.values())),
        "similar": fmean(measures.most_similar_pair(*pair) for pair in pairs),
        "gap": fmean(measures.complaint_gap(*pair, complaints) for pair in pairs),
    }
