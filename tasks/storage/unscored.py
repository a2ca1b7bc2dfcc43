"""Finds the reviews that a published table does not speak for, though it does not say so."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from crowdvoice.config.params import Settings
from crowdvoice.core.parquet import read_parquet
from crowdvoice.core.schema import ITEM_KEY
from crowdvoice.core.workspace import Workspace
from crowdvoice.models.catalogue import CAPABILITIES
from crowdvoice.models.persistence import read_card
from crowdvoice.report.insights import BY_REVIEW
from crowdvoice.tasks.execution.job import Job
from crowdvoice.tasks.score import SCORES
from crowdvoice.tasks.storage.prepared import Prepared
from crowdvoice.tasks.storage.registry import Registry
from crowdvoice.tasks.storage.unit_keys import UnitKeys, read_keys


def find_unscored(
    workspace: Workspace, settings: Settings, published: Mapping[str, Mapping[str, Any]]
) -> dict[str, "pd.Series[str]"]:
    """Their ids, by capability. `published` is what the manifest says of each."""
    unscored = {
        name: _new_or_revised(Job(workspace, settings, CAPABILITIES[name]), entry.get("basis"))
        for name, entry in published.items()
        if entry.get("stale") and name in BY_REVIEW and CAPABILITIES[name].unit == "review"
    }
    if model := published["themes"].get("model"):
        unknown = _in_unknown_domains(workspace, model)
        unscored["themes"] = pd.concat([unscored.get("themes", unknown[:0]), unknown])
    return unscored


def _new_or_revised(job: Job, basis: str | None) -> "pd.Series[str]":
    """Scores that name no basis are of format 1, and speak for no review of today."""
    prepared = Prepared(job.workspace)
    index = prepared.index(["review_id", *ITEM_KEY, "duplicate_of", "serial"])
    if basis is None:
        return index["review_id"]
    units = UnitKeys.of(job, index, prepared.items()[:0], basis).units
    scored = units.merge(read_keys(job.workspace.scores(job.name)))["review_id"]
    return units.loc[~units["review_id"].isin(scored), "review_id"]


def _in_unknown_domains(workspace: Workspace, model: str) -> "pd.Series[str]":
    """Those that the model never saw, unless its built-in or seeded themes were found there."""
    registry = Registry(workspace, "themes")
    folders = [registry.model_folder(c) for c in registry.champions() if c.model_id == model]
    seen = [domain for folder in folders for domain in read_card(folder)["domains"]]
    mentioned = read_parquet(workspace.scores("themes") / SCORES, ["domain"])["domain"].unique()
    index = Prepared(workspace).index(["review_id", "domain"])
    return index.loc[~index["domain"].isin([*seen, *mentioned.to_pylist()]), "review_id"]
