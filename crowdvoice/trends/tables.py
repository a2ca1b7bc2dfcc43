"""Adds theme_counts.parquet and changes.parquet to a folder of published tables."""

from pathlib import Path

import pandas as pd

from crowdvoice.config.stages import ReportSettings
from crowdvoice.core.parquet import Provenance, to_table, write_parquet
from crowdvoice.trends.changes import CHANGES_SCHEMA, find_changes
from crowdvoice.trends.counts import COUNTS_SCHEMA, monthly_counts


def write_trends(
    folder: Path,
    taken: pd.DataFrame,
    reviews: pd.DataFrame,
    settings: ReportSettings,
    made_from: Provenance = None,
) -> None:
    """Of the distinct reviews that were analysed, and the `stances` that they take."""
    if not (folder / "themes.parquet").exists():
        return
    counts, changes = monthly_counts(taken, reviews), find_changes(taken, reviews, settings)
    write_parquet(folder / "theme_counts.parquet", to_table(counts, COUNTS_SCHEMA), made_from)
    write_parquet(folder / "changes.parquet", to_table(changes, CHANGES_SCHEMA), made_from)
