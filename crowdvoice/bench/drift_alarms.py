"""Replays real reviews as batches, and counts the drift checks' false alarms and catches.

Usage: python -m crowdvoice.bench.drift_alarms FILE_OR_FOLDER...
"""

import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from crowdvoice.config.stages import CheckSettings
from crowdvoice.core.files import to_frame, to_table
from crowdvoice.core.schema import REVIEW_SCHEMA
from crowdvoice.readers.options import ReadOptions
from crowdvoice.readers.reading import read_source
from crowdvoice.readers.sources import find_sources
from crowdvoice.readers.tables import read_table
from crowdvoice.tasks.validation.drift import LOST_FIELDS, find_alerts, find_field_loss
from crowdvoice.tasks.validation.profiles import PROFILED_COLUMNS, Profile, by_feed, profile_rows
from crowdvoice.tasks.validation.verdicts import BatchVerdict

LIMITS = CheckSettings()
FAULTS: dict[str, Callable[[pd.DataFrame], pd.DataFrame]] = {
    "no dates": lambda rows: rows.assign(posted_at=None),
    "another language": lambda rows: rows.assign(text="这个产品的质量还可以。" * 20),
    "texts cut to 20 characters": lambda rows: rows.assign(text=rows["text"].str[:20]),
    "ratings halved": lambda rows: rows.assign(rating=rows["rating"] / 2),
}


def profiles_of(rows: pd.DataFrame) -> list[Profile]:
    return by_feed(profile_rows(to_table(rows, REVIEW_SCHEMA).select(PROFILED_COLUMNS)))


def alarms_of(profiles: list[Profile], earlier: list[BatchVerdict]) -> list[str]:
    """A lost field quarantines the batch. The other alarms only alert."""
    loss = find_field_loss(profiles, earlier, LIMITS)
    is_lost = loss is not None and loss.size > LIMITS.max_field_loss
    return [LOST_FIELDS] * is_lost + sorted(
        {x.check for x in find_alerts(profiles, earlier, LIMITS)}
    )


def replay(reviews: pd.DataFrame, by: list[str], counts: Counter[str]) -> None:
    """A false quarantine is released. Faults are planted in batches large enough."""
    earlier: list[BatchVerdict] = []
    for _, rows in reviews.groupby(by):
        profiles = profiles_of(rows)
        alarms = alarms_of(profiles, earlier)
        counts.update(["batches", *["false alarms"] * bool(alarms), *alarms])
        if len(rows) >= LIMITS.min_rows and sum(b.rows for b in earlier) >= LIMITS.min_rows:
            caught = [
                name
                for name, fault in FAULTS.items()
                if alarms_of(profiles_of(fault(rows)), earlier)
            ]
            counts.update(["planted", *(f"caught: {name}" for name in caught)])
        verdict = {
            "passed": True,
            "released": LOST_FIELDS in alarms,
            "rows": len(rows),
            "checks": [],
        }
        earlier.append(BatchVerdict(part="", profiles=profiles, **verdict))


def main(paths: list[str]) -> None:
    counts: dict[str, Counter[str]] = {"by week": Counter(), "by item": Counter()}
    for path in paths:
        options, sources = ReadOptions(domain="replay"), find_sources([Path(path)])
        readings = (each for source in sources for each in read_source(source, options))
        reviews = to_frame(read_table(readings)).dropna(subset="posted_at")
        weeks = reviews["posted_at"].dt.strftime("%G-%V")
        reviews = reviews.assign(source="feed", week=weeks)
        replay(reviews, ["week"], counts["by week"])
        replay(reviews, ["item_id"], counts["by item"])
    sys.stdout.write(pd.DataFrame(counts).fillna(0).astype(int).sort_index().to_string() + "\n")


if __name__ == "__main__":
    main(sys.argv[1:])
