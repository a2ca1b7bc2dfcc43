"""The Health page and the banners: rows read = rows analysed + rows left out, and why."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from crowdvoice.core.database import ROWS_A_BATCH
from crowdvoice.core.output import write_output
from crowdvoice.core.parquet import (
    NUMBERED,
    count_rows,
    iter_parquet,
    take_numbered,
    to_frame,
    to_table,
)
from crowdvoice.core.schema import PART_SCHEMA, fields_of
from crowdvoice.report.analysed import REASONS
from crowdvoice.report.insights import Insights
from crowdvoice.report.rendering import Record, grouped, records
from crowdvoice.report.sections.groups import summarise
from crowdvoice.report.wording import translatable
from crowdvoice.store.imports import ImportRecord, unresolved_losses
from crowdvoice.store.journal import part_stamp

MAX_FILES, ROWS_A_REASON = 50, 100
# Like the `REASONS`, each phrase follows a count.
QUARANTINED, SUPERSEDED = translatable("in quarantine"), translatable("replaced by a later version")
NO_TEXT, DUPLICATE = translatable("with no text"), translatable("repeating another review")
KNOWN, FORGOTTEN = translatable("read before"), translatable("removed on request")
UNREADABLE = translatable("unreadable")
LISTED_SCHEMA = pa.schema(
    [
        ("file", pa.string()),
        ("line", pa.int64()),
        ("review_id", pa.string()),
        ("reason", pa.string()),
    ]
)
_STORED_SCHEMA = fields_of(PART_SCHEMA, ["review_id", "source", "line"])
# A stored row's reason, by its place here. One in quarantine is given no id.
_STORED_REASONS = [QUARANTINED, SUPERSEDED, NO_TEXT, DUPLICATE, *REASONS.values()]
_LEFT_OUT = """
    SELECT stored.rowid AS number, CASE
        WHEN stored.id IS NULL THEN 0 WHEN stored.rowid < last THEN 1
        WHEN duplicate_of IS NOT NULL THEN 3 WHEN reviews.id IS NULL THEN 2
        ELSE 4 + enum_code(why_not_analysed) END AS reason
    FROM stored
    LEFT JOIN (SELECT id, max(rowid) AS last FROM stored GROUP BY id HAVING count(*) > 1) USING (id)
    LEFT JOIN copies ON copies.review_id = stored.id
    LEFT JOIN reviews ON reviews.id = stored.id
    WHERE reason IS NOT NULL ORDER BY number
"""


@dataclass(frozen=True)
class Accounts:
    """`parts` are the store's, oldest first, and `held` the stamps of those in quarantine."""

    insights: Insights
    parts: Sequence[Path]
    records: list[ImportRecord]
    held: Collection[str] = ()

    def totals(self) -> Record:
        """A row that several files have counts once."""
        left_out = self.left_out["reason"].value_counts().to_dict()
        analysed = int(self.insights.analysed.sizes("domain").sum())
        return {
            "rows": analysed + len(self.left_out),
            "analysed": analysed,
            "left_out": left_out,
            "repeats": sum(each.known for each in self.records),
        }

    def examples(self) -> dict[str, list[Record]]:
        """By reason, its first rows. Each has the `id` and `row` of what stands for it."""
        first = (
            self.left_out.groupby("reason").head(ROWS_A_REASON).reindex(columns=LISTED_SCHEMA.names)
        )
        ids = first["review_id"].astype(str).where(first["reason"] != QUARANTINED).fillna("")
        found = self.insights.find(ids.tolist())[["id", "row"]].astype({"row": "Int64"})
        return grouped(first.join(found.reindex(ids).set_axis(first.index)), "reason")

    def files(self, most: int) -> list[Record]:
        """The imports whose losses still stand, then the latest."""
        lossy = {each.id for each in self._losses}
        latest = sorted(self.records, key=lambda each: (each.id in lossy, each.id))[::-1][:most]
        return [self._file(each) | {"has_losses": each.id in lossy} for each in latest]

    @cached_property
    def left_out(self) -> pd.DataFrame:
        """A row of LISTED_SCHEMA for each."""
        names = {each.part: each.file for each in self.records}
        stored = self._stored_out
        unparsed = [
            pd.DataFrame({"file": each.file, "line": lines, "reason": _unparsed(reason)})
            for each in self._losses
            for reason, lines in each.rejected.items()
        ]
        listed = stored.assign(file=stored["part"].map(names).astype(str).fillna(stored["source"]))
        return pd.concat([*unparsed, listed], ignore_index=True).filter(LISTED_SCHEMA.names)

    @cached_property
    def _losses(self) -> list[ImportRecord]:
        return unresolved_losses(self.records)

    def _file(self, record: ImportRecord) -> Record:
        stored, own = self._sizes.get(record.part or "", 0), self._stored_out
        own = own[own["part"] == record.part].sort_values("line")
        lines = {
            **{_unparsed(reason): each for reason, each in record.rejected.items()},
            **{str(x): rows["line"].tolist() for x, rows in own.groupby("reason")},
        }
        removed = record.read - record.known - stored - sum(map(len, record.rejected.values()))
        counts = {x: len(each) for x, each in lines.items()} | {
            KNOWN: record.known,
            FORGOTTEN: removed,
        }
        return {
            **record.model_dump(include={"file", "unit", "read", "unread", "withheld"}),
            "analysed": stored - len(own),
            "left_out": [(x, count, lines.get(x, [])) for x, count in counts.items() if count],
        }

    @cached_property
    def _sizes(self) -> dict[str, int]:
        return {part_stamp(path.stem): count_rows(path) for path in self.parts}

    @cached_property
    def _stored_out(self) -> pd.DataFrame:
        found, stamps = self._find_left_out(), pd.Series(list(self._sizes), dtype=str)
        tables = take_numbered(self.parts, found["number"].to_numpy(), _STORED_SCHEMA.names)
        nothing = pa.schema([*_STORED_SCHEMA, *NUMBERED]).empty_table()
        rows = to_frame(pa.concat_tables([nothing, *tables]))
        return rows.filter(_STORED_SCHEMA.names).assign(
            part=stamps.take(rows["file"].to_numpy(int)).array,
            reason=pd.Series(_STORED_REASONS, dtype=str).take(found["reason"].to_numpy()).array,
        )

    def _find_left_out(self) -> pa.Table:
        """Each by its `number` among the rows of all the parts."""
        database = self.insights.reviews.database
        database.load("stored", pa.schema({"id": pa.string()}), self._stored_ids())
        return database.table(_LEFT_OUT)

    def _stored_ids(self) -> Iterator[pa.Table]:
        for path in self.parts:
            for [ids] in (x.columns for x in iter_parquet(path, ["review_id"], ROWS_A_BATCH)):
                is_held = part_stamp(path.stem) in self.held
                yield pa.table({"id": pa.nulls(len(ids), pa.string()) if is_held else ids})


def _unparsed(reason: str) -> str:
    return f"{UNREADABLE} ({reason})"


@dataclass(frozen=True)
class Health:
    """With no workspace there are no statuses and no checks.

    `lossy` are the imports that lost more than their limit allows.
    """

    accounts: Accounts
    lossy: list[ImportRecord]
    statuses: dict[str, dict[str, Any]] = field(default_factory=dict)
    checks: dict[str, Any] | None = None

    def for_every_page(self) -> dict[str, Any]:
        return {"statuses": self.statuses, "checks": self.checks, "lossy": self.lossy}

    def for_its_page(self) -> dict[str, Any]:
        insights = self.accounts.insights
        sources = summarise(insights.reviews, ["source", "domain"])
        languages = summarise(insights.reviews, ["language"])
        capabilities = insights.manifest["capabilities"]
        weights = capabilities.get("sentiment", {}).get("facts", {}).get("source_weights", {})
        return {
            "source_weights": {domain: own for domain, own in weights.items() if own},
            "totals": self.accounts.totals(),
            "files": self.accounts.files(MAX_FILES),
            "file_count": len(self.accounts.records),
            "sources": records(sources.sort_values("reviews", ascending=False, kind="stable")),
            "languages": records(languages.sort_values("reviews", ascending=False, kind="stable")),
            "examples": self.accounts.examples(),
            "capabilities": capabilities,
        }

    def write_left_out(self, path: Path) -> None:
        write_output(to_table(self.accounts.left_out, LISTED_SCHEMA), path)
