"""`crowdvoice run`, and the `stage` command that dvc.yaml calls."""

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
    """Crawl the sources, then run each stage that is out of date."""
    result = crowdvoice.run(workspace, stages or (), retrain=retrain, crawl=not no_crawl)
    ran = sum(state == "ran" for state in result.stages.values())
    console.print(f"Ran {ran} of {len(result.stages)} stages.")
    if result.report:
        console.print(f"Report: {result.report}")


@app.command(hidden=True)
def stage(name: str, capability: Annotated[str | None, typer.Argument()] = None) -> None:
    """Run one stage in the current folder, without DVC's bookkeeping."""
    from crowdvoice.core.workspace import Workspace
    from crowdvoice.tasks.stages import run_stage

    run_stage(Workspace.open("."), name, capability)
