"""`crowdvoice sentiment`."""

from pathlib import Path
from typing import Annotated

import typer

import crowdvoice
from crowdvoice.cli import importing, one_shot
from crowdvoice.cli.common import app, console


@app.command()
def sentiment(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...")],
    out: one_shot.OutOption = None,
    method: one_shot.MethodOption = None,
    train: one_shot.TrainOption = None,
    workspace: one_shot.ChampionOption = None,
    encoder: one_shot.EncoderOption = None,
    seed: one_shot.SeedOption = 0,
    domain: importing.DomainOption = None,
    item: importing.ItemOption = None,
    maps: importing.MapOption = None,
    rating_max: importing.RatingMaxOption = None,
    encoding: importing.EncodingOption = None,
    date_order: importing.DateOrderOption = None,
) -> None:
    """Say whether each review is positive, from its text alone."""
    one_shot.check_output(out, [*files, *(train or [])])
    scored = crowdvoice.sentiment(
        files,
        method=method,
        train=train or None,
        workspace=workspace,
        encoder=encoder,
        seed=seed,
        with_text=out is None,
        **importing.read_arguments(domain, item, maps, rating_max, encoding, date_order),
    )
    one_shot.deliver_by_review("sentiment", scored, out, ["sentiment", "p_positive"])
    counts = scored["sentiment"].fillna("with no text").value_counts()
    summary = ", ".join(f"{count:,} {name}" for name, count in counts.items())
    console.print(f"{summary}, by the method {scored.attrs['method']}.")
