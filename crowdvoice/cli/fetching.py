"""`crowdvoice fetch`."""

from pathlib import Path
from typing import Annotated

import typer

import crowdvoice
from crowdvoice.cli.common import WorkspaceOption, app, console
from crowdvoice.cli.importing import print_reports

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
    print_reports(crowdvoice.fetch(name, workspace, mirror))
    console.print(f"Next, in {workspace.resolve()}: `crowdvoice run`.")
