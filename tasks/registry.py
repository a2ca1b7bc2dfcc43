"""A capability's registry: every model that has served, and every decision with its figures."""

import shutil
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel

from crowdvoice.core.files import read_json, write_json
from crowdvoice.core.folders import replacing_folders
from crowdvoice.core.workspace import Workspace
from crowdvoice.models.model import Model
from crowdvoice.models.promotion import Standing
from crowdvoice.models.storage import OutdatedModelError, load_model


class Decision(BaseModel):
    """`previous` is the champion until then, scored again on the candidates' rows."""

    time: datetime
    champion: Standing
    reason: str
    previous: Standing | None
    candidates: list[Standing]
    refusals: dict[str, str]
    is_held_out: bool


class Registry:
    def __init__(self, workspace: Workspace, capability: str) -> None:
        self._workspace = workspace
        self.folder = workspace.registry(capability)
        self._path = self.folder / "registry.json"

    def decisions(self) -> list[Decision]:
        """Oldest first. The last one names the champion."""
        recorded = read_json(self._path)["decisions"] if self._path.exists() else []
        return [Decision.model_validate(each) for each in recorded]

    def latest(self) -> Decision | None:
        return next(reversed(self.decisions()), None)

    def champion_folder(self) -> Path | None:
        latest = self.latest()
        return self._model_folder(latest.champion) if latest else None

    def usable_champion(self) -> Model | None:
        folder = self.champion_folder()
        try:
            return load_model(folder) if folder else None
        except OutdatedModelError:
            return None

    def record(self, decision: Decision, candidate_folder: Path) -> None:
        """The model goes in first, so that the registry never names one that it lacks."""
        target = self._model_folder(decision.champion)
        if not any(target.glob("*")):
            with replacing_folders(self._workspace.scratch, target) as [folder]:
                shutil.copytree(candidate_folder, folder, dirs_exist_ok=True)
        decisions = [each.model_dump(mode="json") for each in [*self.decisions(), decision]]
        write_json(self._path, {"decisions": decisions})

    def _model_folder(self, standing: Standing) -> Path:
        return self.folder / "models" / str(standing.model_id)
