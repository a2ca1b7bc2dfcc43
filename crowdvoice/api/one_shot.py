"""What the capability commands share: a model from a workspace or from files, and no pipeline."""

import os
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

import pandas as pd
import pyarrow as pa

from crowdvoice.api.importing import Files, read
from crowdvoice.core.errors import UserError
from crowdvoice.core.preparation import prepare_reviews
from crowdvoice.core.section import parse_section
from crowdvoice.core.workspace import PathLike, Workspace
from crowdvoice.models.interface import Capability
from crowdvoice.models.model import Model, fit_model, separate_labelled
from crowdvoice.models.storage import load_model
from crowdvoice.models.training import Context, Request, StepBudget
from crowdvoice.models.vectors import train_vectors
from crowdvoice.tasks.registry import Registry
from crowdvoice.tasks.settings import PipelineSettings, load_settings

Training = Files | Iterable[pd.DataFrame]


def run_capability(
    capability: Capability,
    files: Files,
    options: Mapping[str, Any],
    *,
    method: str | None,
    train: Training | None,
    workspace: PathLike | None,
    seed: int,
    reading: Mapping[str, Any],
) -> pa.Table:
    """The capability's table for `files`. `options` override the workspace's or the defaults."""
    if workspace is not None and (method or train is not None):
        raise UserError(
            "A workspace's champion is trained already. Drop -w, or --method and --train."
        )
    if method:
        capability.require_method(method)
    defaults = parse_section(PipelineSettings, {"seed": seed})
    opened = None if workspace is None else Workspace.open(workspace)
    base = load_settings(opened.params).capabilities[capability.name] if opened else None
    given = {**(base.options.model_dump() if base else {}), **options}
    request = Request(parse_section(capability.Settings, given))
    champion = _champion(opened, capability) if opened else None

    reviews = _prepared(files, reading)
    if champion:
        return champion.predict(reviews, request)
    training = reviews[:0] if train is None else _prepared(_joined(train), reading)
    labelled, unlabelled = separate_labelled(capability, training)
    everything = pd.concat([training, reviews], ignore_index=True)
    vectors = cache(lambda: train_vectors(everything, defaults.embed, seed))
    context = Context(request, vectors, seed, StepBudget(defaults.training.max_steps))
    unlabelled = pd.concat([unlabelled, reviews], ignore_index=True)
    name = method or next(iter(capability.methods))
    return fit_model(capability, name, labelled, unlabelled, context).predict(reviews, request)


def _champion(workspace: Workspace, capability: Capability) -> Model:
    folder = Registry(workspace, capability.name).champion_folder()
    if folder is None:
        raise UserError(
            f"{workspace.root} has no {capability.name} champion yet. Run `crowdvoice run` there."
        )
    return load_model(folder)


def _prepared(files: Files, reading: Mapping[str, Any]) -> pd.DataFrame:
    reviews = prepare_reviews(read(files, **reading))
    if reviews.empty:
        raise UserError("No row has any text. Name the column that has it: --map text=COLUMN.")
    return reviews


def _joined(train: Training) -> Files:
    if isinstance(train, str | os.PathLike | pd.DataFrame):
        return train
    given: list[Any] = list(train)
    are_frames = given and all(isinstance(each, pd.DataFrame) for each in given)
    return pd.concat(given, ignore_index=True) if are_frames else given
