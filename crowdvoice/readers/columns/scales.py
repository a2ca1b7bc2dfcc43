"""Notes on a file's rating scale: ratings off it, and a scale that changes midway."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from crowdvoice.core.schema import is_off_scale

RATED_COLUMNS = ["rating", "rating_max", "posted_at"]
# A run of ratings up to 5 is reported if chance would give it less often than this.
CHANCE = 1e-3


def scale_notes(rated: pa.Table) -> Iterator[str]:
    ratings, scales = rated["rating"], rated["rating_max"]
    off = ratings.filter(is_off_scale(rated))
    if len(off):
        yield f"Ratings off their scale: {len(off):,}, first {off[0].as_py():g}"
    if pc.count_distinct(scales).as_py() > 1:
        yield f"The rating scale changes: {_describe_scales(rated)}"
    elif run := _run_up_to_five(rated):
        yield (
            f"The rating scale may change midway: the {run} ratings are all 5 or less, and the "
            "others are not. If so, give each row's scale in a rating_max column"
        )


def _describe_scales(rated: pa.Table) -> str:
    spans = rated.group_by("rating_max").aggregate(
        [("rating", "count"), ("posted_at", "min"), ("posted_at", "max")]
    )
    descriptions = []
    for span in spans.filter(spans["rating_max"].is_valid()).sort_by("rating_max")[:5].to_pylist():
        first, last = span["posted_at_min"], span["posted_at_max"]
        dates = f" ({first:%Y-%m-%d} to {last:%Y-%m-%d})" if first else ""
        descriptions.append(f"{span['rating_count']:,} out of {span['rating_max']:g}{dates}")
    return ", ".join(descriptions)


def _run_up_to_five(rated: pa.Table) -> str | None:
    """The first or last ratings by date, if they are too low to be on the others' scale."""
    if not pc.any(pc.greater(rated["rating"], 5)).as_py():
        return None
    ratings = rated.sort_by("posted_at")["rating"].to_numpy()
    high = np.flatnonzero(ratings > 5)
    # Smoothed, so that a stray or two do not count as a scale.
    share_high = (len(high) - 1) / (high[-1] - high[0] + 10)
    for end, length in (("first", high[0]), ("last", len(ratings) - 1 - high[-1])):
        if len(high) >= 5 and (1 - share_high) ** length < CHANCE:
            return f"{end} {length:,}"
    return None
