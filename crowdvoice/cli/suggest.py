"""`crowdvoice suggest`."""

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
def suggest(
    files: Annotated[list[Path] | None, typer.Argument(metavar="FILE...")] = None,
    out: OutOption = None,
    items: importing.ItemsOption = None,
    grade: Annotated[
        int | None, typer.Option("--grade", metavar="1|2|3", help="By default, each item's own.")
    ] = None,
    count: Annotated[
        int | None, typer.Option("--count", metavar="N", help="Drafts an item; 3 by default.")
    ] = None,
    method: MethodOption = None,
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
    """Generate drafts of comments that fit each item's grade. Nothing is posted."""
    check_output(out, [*(files or []), *(items or []), *(train or [])])
    drafts = crowdvoice.suggest(
        files or None,
        items=items or None,
        grade=grade,
        count=count,
        method=method,
        train=train or None,
        workspace=workspace,
        seed=seed,
        **importing.read_arguments(domain, item, maps, rating_max, encoding, date_order),
    )
    marked = drafts.assign(**{"generated comment": drafts["comment"]})
    deliver("suggest", marked, out, shown=["domain", "item_id", "grade", "generated comment"])
