"""What the suites' tables share: means with their spread, and verdicts on a paper's claims."""

from collections.abc import Sequence

import pandas as pd

from crowdvoice.bench.saved_runs import Row

CLAIMS = "The paper's claims"


def means(runs: pd.DataFrame, by: Sequence[str], with_spread: Sequence[str]) -> pd.DataFrame:
    """A row for each group of runs. "x sd" follows x, and is its standard deviation over them."""
    groups = runs.groupby(list(by), sort=False, dropna=False)
    table = groups.mean(numeric_only=True)
    for name in with_spread:
        table.insert(list(table).index(name) + 1, f"{name} sd", groups[name].std())
    return table.reset_index()


def means_with_worst(
    runs: pd.DataFrame, by: Sequence[str], with_spread: Sequence[str]
) -> pd.DataFrame:
    """As `means`, with the lowest of each group's runs in the first figure as "worst seed"."""
    worst = runs.groupby(list(by))[with_spread[0]].min().rename("worst seed")
    return means(runs, by, with_spread).join(worst, list(by))


def is_ahead(first: "pd.Series[float]", second: "pd.Series[float]") -> bool:
    """Whether its runs' mean is the higher by more than the standard deviation of either's."""
    spread = pd.Series([first.std(), second.std()]).fillna(0).max()
    return bool(first.mean() - second.mean() > spread)


def gain_claim(
    label: str, first: "pd.Series[float]", second: "pd.Series[float]", claimed: float | None = None
) -> Row:
    """Gains are in percent of `second`. It takes the claimed gain, and more than the spread."""
    gain = 100 * (first.mean() / second.mean() - 1)
    return claim(label, is_ahead(first, second) and gain >= (claimed or 0), claimed, round(gain, 2))


def claim(
    label: str, holds: bool, claimed: float | None = None, measured: float | None = None
) -> Row:
    verdict = "reproduced" if holds else "not reproduced"
    figures = {"claimed": claimed, "measured": measured}
    return {"set": CLAIMS, "method": label, **figures, "verdict": verdict}


def untestable(label: str) -> Row:
    return claim(label, False) | {"verdict": "not testable on public data"}
