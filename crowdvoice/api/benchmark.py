"""The benchmark suites."""

from importlib import import_module
from pathlib import Path
from types import ModuleType

import pandas as pd

from crowdvoice.core.errors import UserError, suggest
from crowdvoice.core.workspace import PathLike

PAPER_SUITES = ("digest", "headline", "rank", "sentiment", "suggest")
SUITES = (*PAPER_SUITES, "opinions", "scale", "themes")


def benchmark(
    suite: str,
    *,
    paper: bool = False,
    mirror: PathLike | None = None,
    plots: PathLike | None = None,
) -> pd.DataFrame:
    """A row for each data set and method. A paper's suite resumes if it was interrupted.

    Args:
        suite: a capability's name, or "scale".
        paper: run the paper's own comparison and ablations instead.
        mirror: a folder that holds the data sets, in place of downloading them.
        plots: an HTML file to draw the table in, for a suite that has a paper.
    """
    if suite not in SUITES:
        raise UserError(f"There is no benchmark {suite!r}. {suggest(suite, SUITES)}")
    module = import_module(f"crowdvoice.bench.{suite}.suite")
    if suite in PAPER_SUITES:
        return _resumed(suite, module, paper, mirror, plots)
    if paper or plots:
        raise UserError(
            f"The {suite} benchmark follows no paper, so it has no --paper and no plots. "
            f"These do: {', '.join(PAPER_SUITES)}."
        )
    results: pd.DataFrame = module.run(mirror)
    return results


def _resumed(
    suite: str, module: ModuleType, paper: bool, mirror: PathLike | None, plots: PathLike | None
) -> pd.DataFrame:
    from crowdvoice.bench.plots import write_plots
    from crowdvoice.bench.saved_runs import SavedRuns

    kept = SavedRuns.of(suite)
    results: pd.DataFrame = module.run(paper, mirror, kept)
    if plots:
        write_plots(results, module.PLOTS, Path(plots))
    kept.clear()
    return results
