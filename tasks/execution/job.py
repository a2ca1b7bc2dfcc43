"""What a capability's stages feed its methods: the split snapshot, and what its needs say."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import pandas as pd

from crowdvoice.config.params import Settings
from crowdvoice.core.parquet import to_frame
from crowdvoice.core.preparation import split_of
from crowdvoice.core.schema import ITEM_KEY
from crowdvoice.core.workspace import Workspace
from crowdvoice.models.catalogue import CAPABILITIES
from crowdvoice.models.encoders.cache import EncodingCache
from crowdvoice.models.interface import Capability, CapabilitySettings
from crowdvoice.models.persistence import load_model
from crowdvoice.models.training.context import Request
from crowdvoice.tasks.execution.experiments import live_workspace
from crowdvoice.tasks.snapshot import read_snapshot, read_snapshot_items
from crowdvoice.tasks.storage.prepared import Prepared
from crowdvoice.tasks.storage.registry import Registry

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

    @property
    def need_registries(self) -> list[Registry]:
        return [Registry(self.workspace, need) for need in self.capability.needs]

    @cached_property
    def sides(self) -> Sides:
        columns = [*self._columns_with_needs(), *self.capability.targets]
        rows = read_snapshot(self.workspace, columns)
        is_test = split_of(rows, self.capability.unit) == "test"
        if is_test.any() and not is_test.all():
            return Sides(rows[~is_test], rows[is_test], is_held_out=True)
        return Sides(rows, rows, is_held_out=False)

    @cached_property
    def test_request(self) -> Request:
        return self.snapshot_request(self.sides.test)

    def snapshot_request(self, rows: pd.DataFrame) -> Request:
        """The needs' champions answer anew. Their scores would make each new review retrain all."""
        upstream = {}
        for need, registry in zip(self._need_jobs, self.need_registries, strict=True):
            folder = registry.champion_folder()
            assert folder is not None
            answers = load_model(folder).predict(rows, need.snapshot_request(rows))
            upstream[need.name] = to_frame(answers)
        if not self.capability.reads_items:
            return self._request(upstream)
        items = read_snapshot_items(self.workspace).merge(rows[ITEM_KEY].drop_duplicates())
        return replace(self._request(upstream), items=items)

    def scoring_request(self) -> Request:
        """With no upstream yet. A scheduler's workers may not have the cache."""
        request = self._request({})
        if self.capability.reads_items:
            request = replace(request, items=Prepared(self.workspace).items())
        return replace(request, cache=None) if self.settings.pipeline.cluster.address else request

    def _request(self, upstream: dict[str, pd.DataFrame]) -> Request:
        device = self.settings.pipeline.training.device
        return Request(self.options, upstream, device, encoding_cache(self.workspace))

    def _columns_with_needs(self) -> list[str]:
        return [*self.columns, *(x for need in self._need_jobs for x in need._columns_with_needs())]

    @property
    def _need_jobs(self) -> list["Job"]:
        return [replace(self, capability=CAPABILITIES[need]) for need in self.capability.needs]
