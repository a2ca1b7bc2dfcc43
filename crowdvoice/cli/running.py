"""`crowdvoice run` and `serve`, and the `stage` command that dvc.yaml calls."""

import signal
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

import crowdvoice
from crowdvoice.cli.common import WorkspaceOption, app, console


@app.command()
def run(
    stages: Annotated[
        list[str] | None, typer.Argument(metavar="[STAGE...]", help="Stop after these stages.")
    ] = None,
    workspace: WorkspaceOption = Path(),
    retrain: Annotated[
        bool, typer.Option("--retrain", help="Train again, however little is new.")
    ] = False,
    no_crawl: Annotated[bool, typer.Option("--no-crawl", help="Reach no site.")] = False,
) -> None:
    """Crawl the sources, read the inboxes, then run each stage that is out of date."""
    _stop_on_sigterm()
    result = crowdvoice.run(workspace, stages or (), retrain=retrain, crawl=not no_crawl)
    ran = sum(state == "ran" for state in result.stages.values())
    console.print(f"Ran {ran} of {len(result.stages)} stages.")
    if result.report:
        console.print(f"Report: {result.report}")


@app.command()
def serve(
    workspace: WorkspaceOption = Path(),
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Where Prefect's server listens.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(metavar="N", min=1, max=65535, help="Its port.")] = 4200,
) -> None:
    """Run the schedules in params.yaml, with Prefect's server and UI, until stopped."""
    with suppress(KeyboardInterrupt):
        _stop_on_sigterm()
        crowdvoice.serve(workspace, host=host, port=port)


def _stop_on_sigterm() -> None:
    """As on Ctrl-C, so that what is running is recorded as stopped, not as crashed."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)


@app.command(hidden=True)
def stage(name: str, capability: Annotated[str | None, typer.Argument()] = None) -> None:
    """Run one stage in the current folder, without DVC's bookkeeping."""
    from crowdvoice.core.workspace import Workspace
    from crowdvoice.tasks.stages import run_stage

    run_stage(Workspace.open("."), name, capability)
