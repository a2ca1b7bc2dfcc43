"""What a capability's stages feed its methods: the split snapshot, and its needs' scores."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import pandas as pd

from crowdvoice.config.params import Settings
from crowdvoice.core.parquet import read_parquet, to_frame
from crowdvoice.core.preparation import split_of
from crowdvoice.core.schema import ITEM_KEY
from crowdvoice.core.workspace import Workspace
from crowdvoice.models.catalogue import CAPABILITIES
from crowdvoice.models.encoders.cache import EncodingCache
from crowdvoice.models.interface import Capability, CapabilitySettings
from crowdvoice.models.training.context import Request
from crowdvoice.tasks.execution.experiments import live_workspace
from crowdvoice.tasks.snapshot import read_snapshot, read_snapshot_items

IDENTIFYING_COLUMNS = ["review_id", *ITEM_KEY, "text_hash"]


def encoding_cache(workspace: Workspace) -> EncodingCache:
    """An experiment shares the live one, or it would encode every review again."""
    return EncodingCache(live_workspace(workspace).encodings)


@dataclass(frozen=True)
class Sides:
    """With too few units to spare any, both sides are all the rows and `is_held_out` is false."""

    training: pd.DataFrame
    test: pd.DataFrame
    is_held_out: bool


@dataclass(frozen=True)
class Job:
    """One capability in one workspace. With a `failure`, the stage only records that."""

    workspace: Workspace
    settings: Settings
    capability: Capability
    failure: str | None = None

    @property
    def name(self) -> str:
        return self.capability.name

    @property
    def options(self) -> CapabilitySettings:
        return self.settings.capabilities[self.name].options

    @property
    def need_folders(self) -> list[Path]:
        return [self.workspace.scores(need) for need in self.capability.needs]

    @property
    def columns(self) -> list[str]:
        """What `predict` sees, and what identifies a row."""
        return list(dict.fromkeys([*IDENTIFYING_COLUMNS, *self.capability.columns]))

    @cached_property
    def sides(self) -> Sides:
        rows = read_snapshot(self.workspace, [*self.columns, *self.capability.targets])
        is_test = split_of(rows, self.capability.unit) == "test"
        if is_test.any() and not is_test.all():
            return Sides(rows[~is_test], rows[is_test], is_held_out=True)
        return Sides(rows, rows, is_held_out=False)

    def request(self, rows: pd.DataFrame, items: pd.DataFrame | None = None) -> Request:
        """Unless `items` are given, those of the rows, as the snapshot describes them."""
        upstream = {}
        for need, scores in self._upstream.items():
            units = rows[CAPABILITIES[need].unit_columns].drop_duplicates()
            upstream[need] = scores.merge(units)
        device = self.settings.pipeline.training.device
        request = Request(self.options, upstream, device, encoding_cache(self.workspace))
        if not self.capability.reads_items:
            return request
        if items is None:
            items = read_snapshot_items(self.workspace).merge(rows[ITEM_KEY].drop_duplicates())
        return replace(request, items=items)

    @cached_property
    def _upstream(self) -> dict[str, pd.DataFrame]:
        return {
            need: to_frame(read_parquet(self.workspace.scores(need) / "scores.parquet"))
            for need in self.capability.needs
        }
