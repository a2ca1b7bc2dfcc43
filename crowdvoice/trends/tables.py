"""Adds points.parquet, theme_counts.parquet and changes.parquet to a folder of published tables."""

from pathlib import Path

import pandas as pd

from crowdvoice.core.parquet import Provenance, to_table, write_parquet
from crowdvoice.core.schema import ITEM_KEY
from crowdvoice.trends.changes import CHANGES_SCHEMA
from crowdvoice.trends.counts import COUNTS_SCHEMA
from crowdvoice.trends.points import POINTS_SCHEMA
from crowdvoice.trends.reviews import TAKEN, Reviews


def write_trends(
    folder: Path,
    points: pd.DataFrame,
    counts: pd.DataFrame,
    changes: pd.DataFrame,
    made_from: Provenance = None,
) -> None:
    if not (folder / "themes.parquet").exists():
        return
    for name, rows, schema in (
        ("points", points, POINTS_SCHEMA),
        ("theme_counts", counts, COUNTS_SCHEMA),
        ("changes", changes, CHANGES_SCHEMA),
    ):
        write_parquet(folder / f"{name}.parquet", to_table(rows, schema), made_from)


def monthly_counts(reviews: Reviews) -> pd.DataFrame:
    """Reviews with no date have a null month, so that the months add up to the whole."""
    dated = reviews.changed("SELECT *, date_trunc('month', day) AS month FROM own")
    return dated.count(TAKEN, [*ITEM_KEY, "month"])
