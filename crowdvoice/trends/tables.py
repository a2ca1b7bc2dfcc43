"""Adds theme_counts.parquet and changes.parquet to a folder of published tables."""

from pathlib import Path

from crowdvoice.core.files import Provenance, read_parquet, to_frame, to_table, write_parquet
from crowdvoice.core.schema import ITEM_KEY
from crowdvoice.core.settings import ReportSettings
from crowdvoice.trends.changes import CHANGES_SCHEMA, find_changes
from crowdvoice.trends.counts import COUNTS_SCHEMA, THEME_KEY, monthly_counts, stances


def write_trends(insights: Path, settings: ReportSettings, made_from: Provenance = None) -> None:
    if not (insights / "themes.parquet").exists():
        return
    columns = ["review_id", *ITEM_KEY, "posted_at", "duplicate_of"]
    rows = to_frame(read_parquet(insights / "reviews.parquet", columns))
    reviews = rows[rows["duplicate_of"].isna()]
    mentions = read_parquet(insights / "themes.parquet", ["review_id", *THEME_KEY, "sentiment"])
    taken = stances(to_frame(mentions))
    counts, changes = monthly_counts(taken, reviews), find_changes(taken, reviews, settings)
    write_parquet(insights / "theme_counts.parquet", to_table(counts, COUNTS_SCHEMA), made_from)
    write_parquet(insights / "changes.parquet", to_table(changes, CHANGES_SCHEMA), made_from)
