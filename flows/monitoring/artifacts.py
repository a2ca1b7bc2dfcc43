"""What a run shows in Prefect's UI: what `crowdvoice status` tells in a terminal."""

import re
from collections.abc import Sequence
from typing import Any

from prefect.artifacts import create_markdown_artifact

from crowdvoice.core.workspace import Workspace
from crowdvoice.flows.monitoring.records import RunRecord
from crowdvoice.tasks.connections.inbox_ledger import InboxLedger
from crowdvoice.tasks.storage.capability_status import capability_statuses
from crowdvoice.tasks.storage.registry import Decision, Registry
from crowdvoice.tasks.validation.verdicts import Verdicts, rows_by_source, undecided_batches

BATCHES_SHOWN = 20


def create_artifacts(workspace: Workspace, record: RunRecord) -> None:
    verdicts, statuses = Verdicts.load(workspace), capability_statuses(workspace)
    pages = {
        "rows-by-source": _table(rows_by_source(verdicts)),
        "checks": _checks(workspace, verdicts),
        "leaderboard": "\n\n".join(_leaderboard(*each) for each in statuses.items()),
    }
    for name in statuses:
        decision = Registry(workspace, name).latest()
        if decision and decision.time >= record.started:
            pages[f"promotion-{name}"] = _decision(decision)
    for key, markdown in pages.items():
        create_markdown_artifact(markdown or "Nothing yet.", key)


def _checks(workspace: Workspace, verdicts: Verdicts) -> str:
    held = undecided_batches(workspace, verdicts)[-BATCHES_SHOWN:]
    passed = [batch for batch in verdicts.batches if batch.passed]
    groups = {
        **{
            f"{batch.stamp}, quarantined": [c for c in batch.checks if not c.passed]
            for batch in held
        },
        "the store": verdicts.store,
        **{f"{batch.stamp}, the latest to pass": batch.checks for batch in passed[-1:]},
    }
    rows = [
        {
            "of": of,
            "check": c.name,
            "result": "passed" if c.passed else "FAILED",
            "found": c.finding,
        }
        for of, checks in groups.items()
        for c in checks
    ]
    files = [
        {"of": f"{each.id}, quarantined", "check": "readable", "result": "FAILED"}
        | {"found": each.reason}
        for each in InboxLedger.load(workspace).quarantined[-BATCHES_SHOWN:]
    ]
    return f"{len(passed):,} of {len(verdicts.batches):,} batches passed.\n\n{_table(files + rows)}"


def _leaderboard(name: str, status: dict[str, Any]) -> str:
    rows = [
        {"method": row["method"], "score": _score(row["score"])}
        | {"verdict": row["verdict"] + " (cut short)" * row["cut_short"]}
        for row in status["leaderboard"]
    ]
    failed = "STALE: failed" if status["is_stale"] else "Current, but retraining FAILED"
    state = failed if status["state"] == "failed" else status["state"]
    note = f"The score is the {status['measure']}."
    if state != "done":
        note = " in ".join(filter(None, [state, status["problem"]]))
    return f"### {name}\n\n{_text(note)}\n\n{_table(rows)}"


def _decision(decision: Decision) -> str:
    winner = decision.champion
    entries = [(each, decision.refusals.get(each.method, "wins")) for each in decision.candidates]
    if previous := decision.previous:
        verdict = "stays" if previous.model_id == winner.model_id else "gives way"
        entries.insert(0, (previous, "; ".join([f"was champion, and {verdict}", *previous.faults])))
    rows = [
        {"model": each.model_id or each.method, "score": _score(each.score), "verdict": verdict}
        for each, verdict in entries
    ]
    return f"**{winner.method}** serves: {_text(decision.reason)}.\n\n{_table(rows)}"


def _score(score: float | None) -> str:
    return "" if score is None else f"{score:.2f}"


def _table(rows: Sequence[dict[str, Any]]) -> str:
    if not rows:
        return ""
    lines = [map(_text, rows[0]), ["---"] * len(rows[0]), *(map(_text, r.values()) for r in rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _text(value: object) -> str:
    """A source's name or an error's quote stays text, whatever markup it holds."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(str(value).split()))
