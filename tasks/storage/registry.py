"""A capability's registry: the models that served last, and the decisions with their figures."""

import shutil
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel

from crowdvoice.core.files import read_json, write_json
from crowdvoice.core.folders import replacing_folders
from crowdvoice.core.workspace import Workspace
from crowdvoice.models.encoders.pretrained import ChangedFolderError
from crowdvoice.models.model import Model
from crowdvoice.models.persistence import OutdatedModelError, load_model, read_card
from crowdvoice.models.promotion import LeaderboardEntry
from crowdvoice.store.tombstones import Tombstones, predates_forgetting

MODELS_KEPT, DECISIONS_KEPT = 5, 100
# In a capability's folder of scores.
CARD, CAUGHT_UP = "scores.json", "caught_up"
HELD = "it was rolled back to, and is held until `crowdvoice rollback --release`"


class Decision(BaseModel):
    """`previous` is the champion until then, scored again on the candidates' rows.

    `basis` hashes all that it was decided from. `forgettings` is as in the tombstones then.
    """

    time: datetime
    champion: LeaderboardEntry
    reason: str
    previous: LeaderboardEntry | None
    candidates: list[LeaderboardEntry]
    refusals: dict[str, str]
    is_held_out: bool
    basis: str = ""
    forgettings: int = 0
    is_rollback: bool = False


def read_holds(workspace: Workspace) -> dict[str, str]:
    """The model that each rolled-back capability is held at."""
    return read_json(workspace.holds)["models"] if workspace.holds.exists() else {}


def write_holds(workspace: Workspace, holds: dict[str, str]) -> None:
    write_json(workspace.holds, {"models": holds})


class Registry:
    def __init__(self, workspace: Workspace, capability: str) -> None:
        self._workspace, self._capability = workspace, capability
        self.folder = workspace.registry(capability)
        self._path = self.folder / "registry.json"

    def decisions(self) -> list[Decision]:
        """Oldest first. The last one names the champion, unless a rollback came since."""
        recorded = read_json(self._path)["decisions"] if self._path.exists() else []
        return [Decision.model_validate(each) for each in recorded]

    def latest(self) -> Decision | None:
        return next(reversed(self.decisions()), None)

    def held(self) -> LeaderboardEntry | None:
        model = read_holds(self._workspace).get(self._capability)
        return next((each for each in self.champions() if each.model_id == model), None)

    def champion(self) -> LeaderboardEntry | None:
        latest = self.latest()
        return self.held() or (latest.champion if latest else None)

    def champion_folder(self) -> Path | None:
        champion = self.champion()
        return self.model_folder(champion) if champion else None

    def has_servable_champion(self) -> bool:
        """Not one that may hold the text of a forgotten review."""
        latest, forgettings = self.latest(), Tombstones.load(self._workspace).forgettings
        return latest is not None and latest.forgettings >= forgettings

    def serving_folder(self) -> Path | None:
        """The champion's, or that of its copy which has caught up with the reviews since."""
        champion, scores = self.champion_folder(), self._workspace.scores(self._capability)
        has_caught_up = (
            champion
            and (scores / CAUGHT_UP).exists()
            and read_json(scores / CARD)["model"] == champion.name
            and not predates_forgetting(self._workspace, scores / CARD)
        )
        return scores / CAUGHT_UP if has_caught_up else champion

    def usable_champion(self, method: str) -> Model | None:
        """Only if it is of this method. Loading another could fail, for a model that it needs."""
        champion, folder = self.champion(), self.serving_folder()
        if champion is None or folder is None or champion.method != method:
            return None
        try:
            return load_model(folder)
        except (OutdatedModelError, ChangedFolderError):
            return None

    def champions(self) -> list[LeaderboardEntry]:
        """The models that won their place and are still kept, the latest to win first."""
        decisions = [each for each in reversed(self.decisions()) if not each.is_rollback]
        winners = {each.champion.model_id: each.champion for each in decisions}
        return [each for each in winners.values() if self.model_folder(each).exists()]

    def record(self, decision: Decision, candidate_folder: Path) -> None:
        """The model goes in first, so that the registry never names one that it lacks."""
        target = self.model_folder(decision.champion)
        if not any(target.glob("*")):
            with replacing_folders(self._workspace.scratch, target) as [folder]:
                shutil.copytree(candidate_folder, folder, dirs_exist_ok=True)
        earlier = self.decisions()
        # A long hold must not push out the decisions that name the models to go back to.
        if decision.is_rollback and earlier[-1].is_rollback:
            earlier.pop()
        self._write([*earlier, decision])

    def tidy(self, forgettings: int) -> None:
        """Drop the oldest models, and all that may hold the text of a forgotten review."""
        if not (decisions := self.decisions()):
            return
        self._write([each for each in decisions if each.forgettings >= forgettings])
        kept = [*self.champions()[:MODELS_KEPT], self.champion()]
        folders = {self.model_folder(each) for each in kept if each}
        for folder in set(self.folder.glob("models/*")) - folders:
            shutil.rmtree(folder)

    def model_folder(self, entry: LeaderboardEntry) -> Path:
        return self.folder / "models" / str(entry.model_id)

    def _write(self, decisions: Iterable[Decision]) -> None:
        kept = [each.model_dump(mode="json") for each in decisions][-DECISIONS_KEPT:]
        write_json(self._path, {"decisions": kept})


def serving_encoder(workspace: Workspace) -> str | None:
    """The encoder of the champion that was chosen last. A held one may have an older."""
    registries = [Registry(workspace, folder.name) for folder in workspace.registry("").glob("*/")]
    chosen = {
        decision.time: registry.model_folder(decision.champion)
        for registry in registries
        if (decision := registry.latest()) and not decision.is_rollback
    }
    return read_card(chosen[max(chosen)])["encoder"] if chosen else None
