"""Gathers the reviews that are to be scored into pieces, each of a few whole items."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from crowdvoice.core.ids import are_among, places_of
from crowdvoice.core.parquet import to_frame
from crowdvoice.core.preparation import PREPARED_SCHEMA
from crowdvoice.core.progress import track
from crowdvoice.core.schema import ITEM_KEY, fields_of
from crowdvoice.core.streams import Buckets, ahead, open_buckets
from crowdvoice.models.catalogue import CAPABILITIES
from crowdvoice.models.state import Array
from crowdvoice.models.training.context import Request
from crowdvoice.tasks.execution.job import Job
from crowdvoice.tasks.scoring.item_changes import LOTS, Changes, lots_of
from crowdvoice.tasks.scoring.predictor import Question
from crowdvoice.tasks.storage import prepared as storage
from crowdvoice.tasks.storage.prepared import WHEREABOUTS, Prepared
from crowdvoice.tasks.storage.scores import Scores

# An item with more reviews to score is cut into shares, and each is a piece.
MOST_AT_ONCE = 30_000
INDEXED = ["review_id", *ITEM_KEY, "text_hash", "arrival", *WHEREABOUTS]


@dataclass(frozen=True)
class ItemPieces:
    """Of the stale items and, if there are `companions` to score them beside, the late reviews."""

    job: Job
    changes: Changes
    companions: "pd.Series[str]"

    @cached_property
    def sizes(self) -> Array:
        """For each item, about how many of its reviews are read."""
        items = self.changes.items
        whole = np.ceil(items["reviews"] * self._sampled).where(items["is_stale"], 0)
        return np.asarray(whole + items["late"] * (len(self.companions) > 0), int)

    @cached_property
    def shares(self) -> Array:
        """For each item."""
        can_be_cut = self.changes.items["is_stale"].to_numpy() & self.job.capability.joins_shares
        return np.where(can_be_cut, np.ceil(self.sizes / MOST_AT_ONCE).clip(min=1), 1).astype(int)

    @cached_property
    def firsts(self) -> Array:
        """For each item, the number of its first piece."""
        is_cut = self.shares > 1
        opens = np.diff((self.sizes.cumsum() - self.sizes) // storage.ROWS_A_PIECE, prepend=-1) > 0
        opens |= is_cut | np.roll(is_cut, 1)
        firsts: Array = (opens * self.shares).cumsum() - self.shares
        return firsts

    @cached_property
    def runs(self) -> list[int]:
        """How many pieces in a row belong together: one, or all the shares of an item."""
        return list(self.shares[np.unique(self.firsts, return_index=True)[1]].tolist())

    def questions(self, request: Request) -> Iterator[Question]:
        job, own = self.job, self.changes.numbers_of(request.items)
        described = np.where(self.changes.items["is_stale"].to_numpy()[own], self.firsts[own], -1)
        with ExitStack() as stack:
            reviews, *scores = (
                stack.enter_context(open_buckets(job.workspace.scratch, schema))
                for schema in (
                    fields_of(PREPARED_SCHEMA, job.columns),
                    *(CAPABILITIES[need].schema for need in job.capability.needs),
                )
            )
            needs = dict(zip(job.capability.needs, scores, strict=True))
            self._fill(reviews, needs)
            for number in track(range(sum(self.runs)), "pieces"):
                upstream = {name: to_frame(each.take(number)) for name, each in needs.items()}
                about = request.items[described == number]
                yield reviews.take(number), replace(request, upstream=upstream, items=about)

    def _fill(self, reviews: Buckets, needs: dict[str, Buckets]) -> None:
        scores = {name: Scores(self.job.workspace, name) for name in needs}
        by_review = [name for name in needs if CAPABILITIES[name].unit == "review"]
        read = ((x, self._prepared.read(x, self.job.columns)) for x in self._wanted())
        for rows, table in ahead(read):
            reviews.add(table, pieces := rows["piece"].to_numpy())
            for name in by_review:
                own = scores[name].of_reviews(rows)
                needs[name].add(own, pieces[places_of(own["review_id"], rows["review_id"])])
        for name in needs.keys() - by_review:
            for own in scores[name].tables():
                needs[name].add(own, np.append(self.firsts, -1)[self.changes.numbers_of(own)])

    @property
    def _prepared(self) -> Prepared:
        return Prepared(self.job.workspace)

    @cached_property
    def _sampled(self) -> Array:
        """For each item, the share of its reviews that the capability reads."""
        most = self.job.capability.most_reviews(self.job.options) or np.inf
        return (most / self.changes.items["reviews"].clip(lower=1)).clip(upper=1).to_numpy()

    def _wanted(self) -> Iterator[pd.DataFrame]:
        """Rows of the index, each with its `piece`."""
        items = self.changes.items
        # The lowest lot is always drawn, or an item of many copies might get no review.
        highest = np.maximum(self._sampled * LOTS, items["lot"].to_numpy())
        for index in map(to_frame, self._prepared.index(INDEXED) if self.sizes.any() else ()):
            item, lots = self.changes.numbers_of(index), lots_of(index)
            is_stale = items["is_stale"].to_numpy()[item]
            is_wanted = is_stale & (lots <= highest[item])
            if len(self.companions):
                is_wanted |= ~is_stale & (index["arrival"] > self.changes.since).to_numpy(bool)
                is_wanted |= are_among(index["review_id"], self.companions)
            item, lots = item[is_wanted], lots[is_wanted]
            yield index[is_wanted].assign(piece=self.firsts[item] + lots % self.shares[item])
