"""Adds points.parquet, theme_counts.parquet and changes.parquet to a folder of published tables."""

from pathlib import Path

import pandas as pd

from crowdvoice.core.parquet import Provenance, to_table, write_parquet
from crowdvoice.trends.changes import CHANGES_SCHEMA, Trends
from crowdvoice.trends.counts import COUNTS_SCHEMA, monthly_counts
from crowdvoice.trends.points import POINTS_SCHEMA


def write_trends(
    folder: Path, trends: Trends, points: pd.DataFrame, made_from: Provenance = None
) -> None:
    if not (folder / "themes.parquet").exists():
        return
    for name, rows, schema in (
        ("points", points, POINTS_SCHEMA),
        ("theme_counts", monthly_counts(trends.taken, trends.reviews), COUNTS_SCHEMA),
        ("changes", trends.changes(), CHANGES_SCHEMA),
    ):
        write_parquet(folder / f"{name}.parquet", to_table(rows, schema), made_from)
