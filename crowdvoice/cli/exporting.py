"""`crowdvoice export`."""

from pathlib import Path
from typing import Annotated

import typer

import crowdvoice
from crowdvoice.cli.common import WorkspaceOption, app, console


@app.command()
def export(
    url: Annotated[
        str, typer.Argument(metavar="URL", help="A database's URL, an s3:// address or a folder.")
    ],
    workspace: WorkspaceOption = Path(),
) -> None:
    """Send the published tables to a database or an object store."""
    console.print(str(crowdvoice.export(url, workspace)))
