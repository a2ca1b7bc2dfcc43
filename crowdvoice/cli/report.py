"""`crowdvoice report`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import crowdvoice
from crowdvoice.cli.common import app, console
from crowdvoice.cli.flags import (
    EncoderOption,
    FilesArgument,
    SeedOption,
    ThemesOption,
    reading_flags,
    with_flags,
)


@app.command()
@with_flags(reading_flags)
def report(
    files: FilesArgument,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The report's folder.")],
    period: Annotated[
        str, typer.Option(metavar="P", help="week, month, quarter, year or auto, for changes.")
    ] = "auto",
    by: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Split by this column too.")
    ] = None,
    themes: ThemesOption = None,
    encoder: EncoderOption = None,
    seed: SeedOption = 0,
    **reading: Any,
) -> None:
    """Write the whole report for these files: problems, their cost, changes and the reviews."""
    page = crowdvoice.write_report(
        files, out, period=period, by=by, themes=themes, encoder=encoder, seed=seed, **reading
    )
    console.print(f"Report: {page}")
