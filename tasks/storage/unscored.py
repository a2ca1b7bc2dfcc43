"""Finds the reviews that a published table does not speak for, though it does not say so."""

from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd

from crowdvoice.core.parquet import read_parquet, to_frame
from crowdvoice.core.workspace import Workspace
from crowdvoice.models.catalogue import CAPABILITIES
from crowdvoice.models.persistence import read_card
from crowdvoice.report.joining import SCORES
from crowdvoice.tasks.storage.prepared import Prepared
from crowdvoice.tasks.storage.registry import Registry
from crowdvoice.tasks.storage.scores import ITEMS, KEYED_COLUMNS, Scores, keys_of, scored_keys


def find_unscored(
    workspace: Workspace, published: Mapping[str, Mapping[str, Any]]
) -> dict[str, "pd.Series[str]"]:
    """Their ids, by capability. `published` is what the manifest says of each."""
    unscored = {
        name: _new_or_revised(workspace, name)
        for name, entry in published.items()
        if entry.get("stale") and name in SCORES and CAPABILITIES[name].unit == "review"
    }
    if model := published["themes"].get("model"):
        unknown = _in_unknown_domains(workspace, model)
        unscored["themes"] = pd.concat([unscored.get("themes", unknown[:0]), unknown])
    return unscored


def _new_or_revised(workspace: Workspace, name: str) -> "pd.Series[str]":
    """Scores that are not kept by part are an earlier release's, and speak for no review now."""
    files = Scores(workspace, name).files
    scored = pd.Index(scored_keys([] if ITEMS in files else files.values()))
    return _ids_where(
        workspace, KEYED_COLUMNS, lambda x: scored.get_indexer(pd.Index(keys_of(x))) < 0
    )


def _in_unknown_domains(workspace: Workspace, model: str) -> "pd.Series[str]":
    """Those that the model never saw, unless its built-in or seeded themes were found there."""
    registry = Registry(workspace, "themes")
    folders = [registry.model_folder(c) for c in registry.champions() if c.model_id == model]
    seen = [domain for folder in folders for domain in read_card(folder)["domains"]]
    for path in Scores(workspace, "themes").files.values():
        seen += read_parquet(path, ["domain"])["domain"].drop_null().unique().to_pylist()
    return _ids_where(workspace, ["domain"], lambda rows: ~rows["domain"].isin(set(seen)))


def _ids_where(
    workspace: Workspace, columns: list[str], holds: Callable[[pd.DataFrame], Any]
) -> "pd.Series[str]":
    index = map(to_frame, Prepared(workspace).index(["review_id", *columns]))
    found: pd.DataFrame = pd.concat(rows[holds(rows)] for rows in index)
    return found["review_id"]
