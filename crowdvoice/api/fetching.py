"""Downloads: a pinned public data set into a workspace, or the pretrained models."""

import logging
from contextlib import chdir
from pathlib import Path
from typing import Literal, overload

import crowdvoice
from crowdvoice.config.params import load_settings, parse_settings
from crowdvoice.core.errors import UserError, suggest
from crowdvoice.core.workspace import PathLike, Workspace
from crowdvoice.datasets import catalog, recipes
from crowdvoice.readers.import_report import ImportReport
from crowdvoice.store.importing import store_readings
from crowdvoice.tasks.maintenance.pretrained_models import wanted_by_champions, wanted_by_settings

log = logging.getLogger(__name__)

MODELS = "models"


@overload
def fetch(  # type: ignore[overload-overlap]
    name: Literal["models"], workspace: PathLike = ".", mirror: None = None
) -> list[Path]: ...
@overload
def fetch(
    name: str, workspace: PathLike = ".", mirror: PathLike | None = None
) -> list[ImportReport]: ...
def fetch(
    name: str, workspace: PathLike = ".", mirror: PathLike | None = None
) -> list[ImportReport] | list[Path]:
    """Download a data set, verify its hashes and import it. Reports on each file.

    With the name "models", download every pretrained model that a later run would, and return
    their folders. That follows the workspace's settings, or with no workspace the defaults.

    Args:
        name: "models", or one of the sets in docs/datasets.md.
        workspace: a workspace, or for a data set the folder to make one in.
        mirror: a folder that has the set's files in a subfolder `name`; nothing is downloaded.
    """
    if name == MODELS:
        if mirror is not None:
            raise UserError(
                "--mirror is for data sets. For models, name a mirror of the hub in HF_ENDPOINT, "
                "or a copy of its cache in HF_HUB_CACHE."
            )
        return _fetch_models(Path(workspace).expanduser())
    if name not in recipes.RECIPES:
        if name in catalog.catalog():
            raise UserError(f"{name} holds marked opinions, which only `bench opinions` reads.")
        choices = [MODELS, *recipes.RECIPES]
        raise UserError(f"There is no data set {name!r}. {suggest(name, choices)}")
    data_set = catalog.find(name)
    megabytes = sum(pinned.bytes for pinned in data_set.files.values()) / 1e6
    log.info("%s (%.1f MB): %s\nTerms: %s", name, megabytes, data_set.origin, data_set.terms)
    folder = catalog.download(name, mirror)
    if not Workspace(Path(workspace).expanduser()).params.exists():
        crowdvoice.init(workspace)
    return store_readings(recipes.read_data_set(name, folder), Workspace.open(workspace))


def _fetch_models(folder: Path) -> list[Path]:
    here = Workspace(Path())
    if folder == here.root and not (here.params.exists() and here.graph.exists()):
        wanted = list(wanted_by_settings(parse_settings({})))
    else:
        workspace = Workspace.open(folder)
        settings = load_settings(workspace.params)
        # A folder in the settings is relative to the workspace, where the stages run.
        with chdir(workspace.root):
            wanted = [*wanted_by_settings(settings), *wanted_by_champions(workspace)]
    return [checkpoint.folder() for checkpoint in dict.fromkeys(wanted)]
