"""Holds a capability at an earlier champion. Hold the workspace lock."""

from crowdvoice.core.errors import UserError
from crowdvoice.core.workspace import Workspace
from crowdvoice.models.persistence import OutdatedModelError, load_model
from crowdvoice.store.tombstones import Tombstones
from crowdvoice.tasks.storage.registry import Registry, read_holds, write_holds


def hold_previous(workspace: Workspace, capability: str) -> str:
    registry = Registry(workspace, capability)
    latest, current = registry.latest(), registry.champion()
    if latest is None or current is None:
        raise UserError(f"{capability} has no champion yet. Run `crowdvoice run` first.")
    if latest.forgettings < Tombstones.load(workspace).forgettings:
        raise UserError(
            f"Every {capability} model may hold a review that is now forgotten, so none can be "
            "held. `crowdvoice run` trains a new one."
        )
    champions = registry.champions()
    earlier = champions[[each.model_id for each in champions].index(current.model_id) + 1 :]
    if not earlier:
        raise UserError(
            f"{capability} has no champion from before {current.model_id}. To serve another "
            f"method, name it as {capability}.champion in params.yaml."
        )
    try:
        load_model(registry.model_folder(earlier[0]))
    except OutdatedModelError:
        raise UserError(f"{earlier[0].model_id} is from a release with other tokens.") from None
    write_holds(workspace, read_holds(workspace) | {capability: str(earlier[0].model_id)})
    return str(earlier[0].model_id)


def release_hold(workspace: Workspace, capability: str) -> str:
    holds = read_holds(workspace)
    if capability not in holds:
        raise UserError(f"{capability} is not held, so there is nothing to release.")
    model = holds.pop(capability)
    write_holds(workspace, holds)
    return model
