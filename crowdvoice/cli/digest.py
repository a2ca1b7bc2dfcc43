"""`crowdvoice digest`."""

from pathlib import Path
from typing import Annotated

import typer

import crowdvoice
from crowdvoice.cli import importing
from crowdvoice.cli.common import app
from crowdvoice.cli.one_shot import (
    ChampionOption,
    MethodOption,
    OutOption,
    SeedOption,
    TrainOption,
    check_output,
    deliver,
)


@app.command()
def digest(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...")],
    out: OutOption = None,
    method: MethodOption = None,
    words: Annotated[
        int | None, typer.Option("--words", metavar="N", help="The most words; 70 by default.")
    ] = None,
    ratio: Annotated[
        float | None,
        typer.Option("--ratio", metavar="R", help="Or: pick until this share of the text."),
    ] = None,
    train: TrainOption = None,
    workspace: ChampionOption = None,
    seed: SeedOption = 0,
    domain: importing.DomainOption = None,
    item: importing.ItemOption = None,
    maps: importing.MapOption = None,
    rating_max: importing.RatingMaxOption = None,
    encoding: importing.EncodingOption = None,
    date_order: importing.DateOrderOption = None,
) -> None:
    """Say what each item's reviews say, in a few of their own sentences."""
    check_output(out, [*files, *(train or [])])
    digests = crowdvoice.digest(
        files,
        method=method,
        words=words,
        ratio=ratio,
        train=train or None,
        workspace=workspace,
        seed=seed,
        **importing.read_arguments(domain, item, maps, rating_max, encoding, date_order),
    )
    deliver("digest", digests, out, shown=["domain", "item_id", "digest"])
