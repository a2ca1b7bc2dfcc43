"""`crowdvoice report`."""

from pathlib import Path
from typing import Annotated

import typer

import crowdvoice
from crowdvoice.cli import importing, one_shot
from crowdvoice.cli.common import app, console


@app.command()
def report(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...")],
    out: Annotated[Path, typer.Option("--out", metavar="DIR", help="The report's folder.")],
    period: Annotated[
        str,
        typer.Option("--period", metavar="P", help="week, month, quarter or year, for changes."),
    ] = "month",
    by: Annotated[
        str | None, typer.Option("--by", metavar="COLUMN", help="Split by this column too.")
    ] = None,
    encoder: one_shot.EncoderOption = None,
    seed: one_shot.SeedOption = 0,
    domain: importing.DomainOption = None,
    item: importing.ItemOption = None,
    maps: importing.MapOption = None,
    rating_max: importing.RatingMaxOption = None,
    encoding: importing.EncodingOption = None,
    date_order: importing.DateOrderOption = None,
) -> None:
    """Write the whole report for these files: complaints, praise, changes and the reviews."""
    page = crowdvoice.write_report(
        files,
        out,
        period=period,
        by=by,
        encoder=encoder,
        seed=seed,
        **importing.read_arguments(domain, item, maps, rating_max, encoding, date_order),
    )
    console.print(f"Report: {page}")
