"""The sentiment paper's claims. It does not say which features met the rivals: both are tried."""

from collections.abc import Iterator

import pandas as pd

from crowdvoice.bench.saved_runs import Row
from crowdvoice.bench.sentiment.trials import FEATURES
from crowdvoice.bench.tables import claim

# In points of accuracy: the most above a single source, and the mean above a rival, on Amazon.
LARGEST_GAINS = {"ae-scl": 7.35, "ae-scl-sr": 6.1}
MEAN_GAINS = {"iddiwp": 1.7, "dwhc": 1.89, "cpmda": 0.75}
# Of a set's four targets.
FIRSTS = 3
WINS = {
    "blitzer": {"dan": 4, "man": 4, "pblm": 4},
    "skytrax": {"dan": 4, "man": 4, "pblm": 3},
}


def against_single_sources(runs: pd.DataFrame) -> Iterator[Row]:
    for features in FEATURES:
        leads = _leads(runs, "blitzer", features).filter(regex="^from ")
        most, above = leads.max().max(), (leads.min(axis=1) > 0).sum()
        lead_in = f"{features}, blitzer"
        yield _at_least(f"{lead_in}: most points above a source", LARGEST_GAINS[features], most)
        yield _at_least(f"{lead_in}: targets above every source", len(leads), above)


def against_rivals(runs: pd.DataFrame) -> Iterator[Row]:
    for features in FEATURES:
        leads, lead_in = _leads(runs, "blitzer", features), f"{features}, blitzer"
        # Among the paper's own systems. The method picks one source, so a tie must count.
        firsts = (
            leads.drop(columns=["repaired", "equal", "tfidf", "majority"]).min(axis=1) >= 0
        ).sum()
        yield _at_least(f"{lead_in}: targets where it is first", FIRSTS, firsts)
        for rival, gain in MEAN_GAINS.items():
            yield _at_least(f"{lead_in}: mean points above {rival}", gain, leads[rival].mean())
        for name, wins in WINS.items():
            won = (_leads(runs, name, features) > 0).sum()
            for rival, count in wins.items():
                yield _at_least(f"{features}, {name}: targets above {rival}", count, won[rival])


def _leads(runs: pd.DataFrame, name: str, features: str) -> pd.DataFrame:
    """By target, the paper's lead over each system. One that has features has these."""
    scores, mark = (
        runs[runs["set"] == name].pivot_table("mean", "target", "method"),
        FEATURES[features],
    )
    systems = {x: scores.get(x + mark, scores[x]) for x in scores.columns if not x.endswith(")")}
    return pd.DataFrame(systems).rsub(scores[f"paper{mark}"], axis=0)


def _at_least(label: str, claimed: float, measured: float) -> Row:
    return claim(label, measured >= claimed, claimed, measured)
