"""`crowdvoice status`."""

import json
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

import typer

import crowdvoice
from crowdvoice.cli.common import WorkspaceOption, app, console, printable


@app.command()
def status(
    workspace: WorkspaceOption = Path(),
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, for programs.")] = False,
) -> None:
    """Show the rows, the last run, the checks, and each champion with its reason."""
    found = crowdvoice.status(workspace)
    if as_json:
        typer.echo(json.dumps(found, indent=1))
        return
    sections = {
        "Rows": _rows(found["rows"]),
        "Crawls": (crawl["text"] for crawl in found["crawls"]),
        "Last run": _last_run(found["last_run"]),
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
    yield f"{rows['stored']:,} stored" + (f": {parts}" if parts else "")
    for name, domain in rows["domains"].items():
        yield f"{name}: reviews {domain['reviews']:,}, items {domain['items']:,}"


def _last_run(run: dict[str, Any] | None) -> Iterator[str]:
    if run is None:
        yield "none by `crowdvoice run`"
        return
    started = datetime.fromisoformat(run["started"]).astimezone()
    ran = [name for name, state in run["stages"].items() if state == "ran"]
    yield f"{run['state']}, started {started:%Y-%m-%d %H:%M %Z}; ran {', '.join(ran) or 'no stage'}"
    yield from run["errors"]


def _checks(checks: dict[str, Any]) -> Iterator[str]:
    yield f"batches: {checks['batches_passed']} passed, {len(checks['quarantined'])} quarantined"
    for batch in checks["quarantined"]:
        yield batch["text"]
    for check in checks["store"]:
        if not check["passed"]:
            yield f"whole store: {check['name']} failed ({check['finding']})"


def _capability(standing: dict[str, Any]) -> Iterator[str]:
    if standing["state"] != "done":
        yield " in ".join(filter(None, [standing["state"], standing["problem"]]))
    if standing["champion"]:
        yield f"champion {standing['champion']}: {standing['reason']}"
    for row in standing["leaderboard"]:
        score = "" if row["score"] is None else f"{row['score']:.2f}"
        cut_short = " (cut short by training.max_steps)" if row["cut_short"] else ""
        yield f"  {row['method']:<10}{score:>6}  {row['verdict']}{cut_short}"
