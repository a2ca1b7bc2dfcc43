"""Where each capability stands, in the plain form that `status` and the report both show."""

from typing import Any

from crowdvoice.core.workspace import Workspace
from crowdvoice.models.catalogue import CAPABILITIES
from crowdvoice.models.interface import Capability
from crowdvoice.tasks.execution.outcome import Outcome
from crowdvoice.tasks.storage.registry import HELD, Decision, Registry


def capability_statuses(workspace: Workspace) -> dict[str, dict[str, Any]]:
    return {name: _status(workspace, each) for name, each in CAPABILITIES.items()}


def _status(workspace: Workspace, capability: Capability) -> dict[str, Any]:
    """`is_stale` is false after a failed training, if the champion has scored all the same."""
    registry = Registry(workspace, capability.name)
    scoring, training = map(Outcome.find, (workspace.scores(capability.name), registry.folder))
    has_scored = scoring is not None and scoring.state == "done"
    outcome = training if has_scored and training and training.state == "failed" else scoring
    decision, held = registry.latest(), registry.held()
    if decision and held and held.model_id != decision.champion.model_id:
        decision = decision.model_copy(update={"champion": held, "reason": HELD})
    return {
        "state": outcome.state if outcome else "not run",
        "problem": f"{outcome.stage}: {outcome.reason}" if outcome and outcome.reason else None,
        "is_stale": scoring is not None and not has_scored,
        "champion": decision and decision.champion.method,
        "model": decision and decision.champion.model_id,
        "reason": decision and decision.reason,
        "is_held": held is not None,
        "measure": capability.measure_name,
        "unit": capability.unit,
        "is_held_out": decision and decision.is_held_out,
        "leaderboard": _leaderboard(decision) if decision else [],
    }


def _leaderboard(decision: Decision) -> list[dict[str, Any]]:
    """Best score first. A champion from an earlier training has a row of its own."""
    serving = decision.champion.model_id
    rows = [
        {**each.model_dump(), "verdict": decision.refusals.get(each.method, "was rolled back")}
        for each in decision.candidates
        if each.model_id != serving
    ]
    rows.insert(0, {**decision.champion.model_dump(), "verdict": "champion"})
    return sorted(rows, key=lambda row: (row["score"] is None, -(row["score"] or 0)))
