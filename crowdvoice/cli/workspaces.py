"""`crowdvoice init`."""

from pathlib import Path
from typing import Annotated

import typer

import crowdvoice
from crowdvoice.cli.common import app, console


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR")],
    sample: Annotated[bool, typer.Option("--sample", help="Collect the bundled sample.")] = False,
) -> None:
    """Make a workspace: git, DVC, dvc.yaml and params.yaml."""
    root = crowdvoice.init(folder, sample=sample)
    first = "" if sample else "`crowdvoice import FILE`, then "
    console.print(f"Made the workspace {root}. Next, in that folder: {first}`crowdvoice run`.")
