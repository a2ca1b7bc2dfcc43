"""Finds the reviews that a published table does not speak for, though it does not say so."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from crowdvoice.core.parquet import read_parquet, to_frame
from crowdvoice.core.workspace import Workspace
from crowdvoice.models.persistence import read_card
from crowdvoice.report.published import SCORES
from crowdvoice.tasks.publishing.partitions import Partition, files_by_partition
from crowdvoice.tasks.storage.prepared import Prepared
from crowdvoice.tasks.storage.registry import Registry
from crowdvoice.tasks.storage.scores import ITEMS, KEYED_COLUMNS, Scores, keys_of, scored_keys


def find_unscored(
    workspace: Workspace,
    published: Mapping[str, Mapping[str, Any]],
    partitions: Sequence[Partition],
) -> dict[str, "pd.Series[str]"]:
    """Their ids, by capability. `published` is what the manifest says of each."""
    unscored = {
        name: _joined(_new_or_revised(Scores(workspace, name), partitions))
        for name in SCORES
        if published[name].get("stale")
    }
    if model := published["themes"].get("model"):
        unknown = _joined(_in_unknown_domains(workspace, model))
        unscored["themes"] = pd.concat([unscored.get("themes", unknown[:0]), unknown])
    return unscored


def _new_or_revised(scores: Scores, partitions: Sequence[Partition]) -> Iterator["pd.Series[str]"]:
    """Scores that are not kept by part are an earlier release's, and speak for no review now."""
    for partition, files in zip(partitions, files_by_partition(scores, partitions), strict=True):
        scored = scored_keys([] if ITEMS in scores.files else files)
        for rows in partition.index(["review_id", *KEYED_COLUMNS]):
            yield rows["review_id"][~np.isin(keys_of(rows), scored)]


def _in_unknown_domains(workspace: Workspace, model: str) -> Iterator["pd.Series[str]"]:
    """Those that the model never saw, unless its built-in or seeded themes were found there."""
    registry, prepared = Registry(workspace, "themes"), Prepared(workspace)
    folders = [registry.model_folder(c) for c in registry.champions() if c.model_id == model]
    unknown = {x for rows in prepared.index(["domain"]) for x in rows[0].unique().to_pylist()}
    unknown -= {domain for folder in folders for domain in read_card(folder)["domains"]}
    for path in Scores(workspace, "themes").paths if unknown else ():
        unknown -= set(read_parquet(path, ["domain"])["domain"].unique().to_pylist())
    for rows in map(to_frame, prepared.index(["review_id", "domain"]) if unknown else ()):
        yield rows["review_id"][rows["domain"].isin(unknown)]


def _joined(ids: Iterable["pd.Series[str]"]) -> "pd.Series[str]":
    every: pd.Series[str] = pd.concat([pd.Series(dtype=str), *ids])
    return every
