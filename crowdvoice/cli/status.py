"""`crowdvoice status`."""

import json
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

import typer

import crowdvoice
from crowdvoice.cli.common import WorkspaceOption, app, console, printable
from crowdvoice.core.messages import counted

STAGES_NAMED, FILES_NAMED = 8, 10


@app.command()
def status(
    workspace: WorkspaceOption = Path(),
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, for programs.")] = False,
) -> None:
    """Show the rows, the last run, the checks, and each champion with its reason.

    Exits with 1 if the last run failed or crashed, if a scheduled one is overdue, or if too
    much of a file could not be read.
    """
    found = crowdvoice.status(workspace)
    if as_json:
        typer.echo(json.dumps(found, indent=1))
    else:
        _print(found)
    if not found["healthy"]:
        raise typer.Exit(1)


def _print(found: dict[str, Any]) -> None:
    sections = {
        "Problems": (problem["text"] for problem in found["problems"]),
        "Rows": _rows(found["rows"]),
        "Left out": (each["text"] for each in found["rows"]["files"][-FILES_NAMED:]),
        "Sources": map(_source, found["rows"]["sources"]),
        "Crawls": (crawl["text"] for crawl in found["crawls"]),
        "Last run": _last_run(found["last_run"]),
        "Schedule": _schedules(found["schedules"]),
        "Checks": _checks(found["checks"]),
        **{name.title(): _capability(each) for name, each in found["capabilities"].items()},
        "Report": filter(None, [found["report"]]),
    }
    for heading, lines in sections.items():
        for number, line in enumerate(lines):
            console.print(f"{'' if number else heading:<10}{printable(line)}")


def _rows(rows: dict[str, Any]) -> Iterator[str]:
    counts = {name: rows[name] for name in ("prepared", "unchecked", "quarantined")}
    counts |= {f"rejected ({why})": count for why, count in rows["rejected"].items()}
    parts = ", ".join(f"{count:,} {name}" for name, count in counts.items() if count)
    unparsed = sum(len(lines) for each in rows["files"] for lines in each["rejected"].values())
    total = f"{rows['stored'] + unparsed:,} {'read' if unparsed else 'stored'}"
    yield total + (f": {parts}" if parts else "")
    for name, domain in rows["domains"].items():
        reviews, items = counted(domain["reviews"], "review"), counted(domain["items"], "item")
        yield f"{name}: {reviews} of {items}"


def _source(feed: dict[str, Any]) -> str:
    held = f", {feed['quarantined']:,} quarantined" if feed["quarantined"] else ""
    name = f"{feed['source']} ({feed['domain']})"
    return f"{name}: {feed['passed']:,} passed{held}; the latest came on {feed['latest']}"


def _schedules(schedules: dict[str, Any]) -> Iterator[str]:
    if schedules["served_at"] or schedules["due"]:
        yield f"served at {schedules['served_at']}" if schedules["served_at"] else "not served"
    for name, due in sorted(schedules["due"].items()):
        yield f"{name} is due at {_local(due)}"
    if schedules["retraining_due"]:
        yield f"waiting for the next retraining: {schedules['retraining_due']}"


def _local(time: str) -> str:
    return f"{datetime.fromisoformat(time).astimezone():%Y-%m-%d %H:%M %Z}"


def _last_run(run: dict[str, Any] | None) -> Iterator[str]:
    if run is None:
        yield "none by `crowdvoice run`"
        return
    ran = [name for name, state in run["stages"].items() if state == "ran"]
    stages = ", ".join(ran) if 0 < len(ran) <= STAGES_NAMED else counted(len(ran), "stage")
    did = f"; ran {stages}" if run["ended"] else ""
    yield f"{run['kind']} {run['state']}, started {_local(run['started'])}{did}"


def _checks(checks: dict[str, Any]) -> Iterator[str]:
    yield f"batches: {checks['batches_passed']} passed, {len(checks['quarantined'])} quarantined"
    for check in checks["store"]:
        if not check["passed"]:
            yield f"whole store: {check['name']} failed ({check['finding']})"


def _capability(capability: dict[str, Any]) -> Iterator[str]:
    if capability["state"] != "done":
        failed = "stale: failed" if capability["is_stale"] else "current, but retraining failed"
        state = failed if capability["state"] == "failed" else capability["state"]
        yield " in ".join(filter(None, [state, capability["problem"]]))
    if capability["champion"]:
        yield f"champion {capability['champion']}: {capability['reason']}"
        yield f"score: {capability['measure']}"
    for row in capability["leaderboard"]:
        score = "" if row["score"] is None else f"{row['score']:.2f}"
        cut_short = " (cut short by training.max_steps)" if row["cut_short"] else ""
        yield f"  {row['method']:<10}{score:>6}  {row['verdict']}{cut_short}"
