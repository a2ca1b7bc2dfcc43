"""The review browser's texts, in scripts that load on demand.

A shard holds reviews of one partition, in its order. So a search within an item loads few of them,
and new reviews change only the last ones.
"""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import orjson
import pandas as pd
from numpy.typing import NDArray
from pandas.util import hash_pandas_object
from xxhash import xxh3_64_hexdigest, xxh3_128

from crowdvoice.core.ids import strings
from crowdvoice.core.reuse import Reuse, Written
from crowdvoice.report.published import Published
from crowdvoice.report.scripts import dumped, write_script
from crowdvoice.report.texts import at_places, with_headlines

# A search through so many takes 1 GB of a browser's memory.
BROWSED = 1_000_000
ROWS_A_SHARD = 1000


def browsed_count(count: int) -> int:
    """The newest are held. The oldest go many at a time, or a refresh would change every shard."""
    step = BROWSED // 10
    return count - max(count - BROWSED, 0) // step * step


@dataclass(frozen=True)
class Shards:
    """Those of one partition, which are numbered from `first` on.

    `places` are those of the reviews that the browser holds, and `mentions` are in their order.
    """

    published: Published
    partition: int
    places: NDArray[np.int32]
    mentions: pd.DataFrame
    first: int

    def write(self, folder: Path, reuse: Reuse | None) -> list[str]:
        """Returns each one's stamp, by which an open page tells that the report was replaced."""
        if not len(self.places):
            return []
        if reuse:
            return list(reuse.files(self._source(), lambda: self._write(folder)).values())
        return list(self._write(folder).values())

    def _source(self) -> object:
        published, content = self.published, xxh3_128(self._spans.data)
        content.update(self._numbers.data)
        for files in filter(None, map(published.files, ("reviews", "headline"))):
            content.update(files[self.partition].read_bytes())
        # Which headlines of a stale table still hold is not in its file.
        unscored = published.unscored.get("headline", pd.Series(dtype=str))
        return self.first, content.hexdigest(), hash_pandas_object(unscored, index=False).sum()

    @property
    def _numbers(self) -> NDArray[np.int32]:
        """The places within the partition."""
        return self.places - self.published.places[self.partition].start

    @cached_property
    def _spans(self) -> NDArray[Any]:
        """A row for each mention: its review's number here, and what data.js calls a span."""
        own = self.mentions
        at = self.places.searchsorted(own["place"]).astype(np.int32)
        kinds = marks_of(own, own["theme_id"].cat.codes), own["point_id"].cat.codes
        return np.column_stack([at, *kinds, own["field"] == "title", own["start"], own["end"]])

    def _write(self, folder: Path) -> Written:
        texts = self.published.reviews_in(self.partition, ["review_id", "title", "text"])
        rows = with_headlines(at_places(texts, self._numbers), self.published, self.partition)
        rows, starts = rows.rename_columns({"review_id": "id"}), range(0, len(rows), ROWS_A_SHARD)
        spans, written = np.split(self._spans, self._spans[:, 0].searchsorted(starts[1:])), {}
        for number, (start, own) in enumerate(zip(starts, spans, strict=True), self.first):
            shard = {
                name: dumped(strings(rows[name][start : start + ROWS_A_SHARD]))
                for name in rows.column_names
            } | {"spans": dumped((own - [start, 0, 0, 0, 0, 0]).ravel())}
            path, stamp = folder / f"{number}.js", xxh3_64_hexdigest(b"".join(shard.values()))
            whole = {name: orjson.Fragment(each) for name, each in shard.items()}
            write_script(path, f"SHARDS[{number}] =", whole | {"stamp": stamp})
            written[path] = stamp
        return written


def marks_of(mentions: pd.DataFrame, themes: Any) -> NDArray[np.int32]:
    """A mark is twice its theme's number, plus 1 for a complaint."""
    return np.asarray(2 * np.asarray(themes, np.int32) + (mentions["sentiment"] == "negative"))
