"""The data, settings and code behind a result, as its table and the manifest name them."""

from collections.abc import Iterable
from importlib.metadata import version
from typing import Any

from crowdvoice.config.params import Settings
from crowdvoice.core.hashing import hash_values
from crowdvoice.core.workspace import Workspace
from crowdvoice.tasks.storage.code_hashes import code_hash
from crowdvoice.tasks.validation.verdicts import accepted_parts

SHARED_SECTIONS = {"seed", "encoder", "checks", "snapshot", "embed", "training", "report"}


def result_settings(settings: Settings) -> dict[str, Any]:
    """Every setting that can change a result. The others may hold addresses."""
    chosen = settings.pipeline.model_dump(mode="json", include=SHARED_SECTIONS)
    for name, choices in settings.capabilities.items():
        methods = {method: each.model_dump(mode="json") for method, each in choices.methods.items()}
        chosen[name] = {**choices.options.model_dump(mode="json"), **methods}
    return chosen


def current_parts(workspace: Workspace) -> list[str]:
    return accepted_parts(workspace, "reviews") + accepted_parts(workspace, "items")


def provenance(
    workspace: Workspace,
    settings: Settings,
    sections: Iterable[str],
    model: str | None = None,
    code: Iterable[str] = ("models", "crowdvoice/core"),
) -> dict[str, Any]:
    chosen = result_settings(settings)
    return {
        "data": hash_values(current_parts(workspace)),
        "settings": {name: chosen[name] for name in sections},
        "code": {"version": version("crowdvoice"), "hash": code_hash(*code)},
        "model": model,
    }
