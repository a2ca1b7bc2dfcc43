"""`crowdvoice fetch`."""

from pathlib import Path
from typing import Annotated

import typer

import crowdvoice
from crowdvoice.cli.common import WorkspaceOption, app, console

MirrorOption = Annotated[
    Path | None,
    typer.Option("--mirror", metavar="DIR", help="Take the files from DIR/NAME; download nothing."),
]


@app.command()
def fetch(
    name: Annotated[str, typer.Argument(metavar="NAME", help="The data set, such as skytrax.")],
    workspace: WorkspaceOption = Path(),
    mirror: MirrorOption = None,
) -> None:
    """Download a pinned public data set, verify it and import it."""
    for report in crowdvoice.fetch(name, workspace, mirror):
        console.print(str(report))
    console.print(f"Next, in {workspace.resolve()}: `crowdvoice run`.")
