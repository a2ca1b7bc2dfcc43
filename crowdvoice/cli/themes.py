"""`crowdvoice themes`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import crowdvoice
from crowdvoice.cli import importing, one_shot
from crowdvoice.cli.common import app, console

if TYPE_CHECKING:
    import pandas as pd


@app.command()
def themes(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...")],
    out: one_shot.OutOption = None,
    count: Annotated[
        int | None, typer.Option("--count", metavar="N", help="The most a domain; 30 by default.")
    ] = None,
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
    """Find what the reviews talk about, and mark each mention as praise or complaint."""
    one_shot.check_output(out, [*files, *(train or [])])
    mentions = crowdvoice.themes(
        files,
        count=count,
        method=method,
        train=train or None,
        workspace=workspace,
        encoder=encoder,
        seed=seed,
        with_text=out is None,
        **importing.read_arguments(domain, item, maps, rating_max, encoding, date_order),
    )
    if mentions.empty:
        console.print("No theme was found. Themes need English or Chinese reviews.")
    if out is not None:
        one_shot.deliver("themes", mentions, out, shown=[])
    elif len(mentions):
        shown = ["domain", "theme", "reviews", "negative", "example"]
        one_shot.deliver("themes", _summary(mentions), None, shown)


def _summary(mentions: "pd.DataFrame") -> "pd.DataFrame":
    rows = mentions.sort_values("p_positive").assign(
        complainer=mentions["review_id"].where(mentions["sentiment"] == "negative"),
        example=one_shot.openings(mentions["text"]),
    )
    summary = rows.groupby(["domain", "theme_id", "theme"], as_index=False).agg(
        reviews=("review_id", "nunique"),
        negative=("complainer", "nunique"),
        example=("example", lambda examples: examples.iloc[len(examples) // 4]),
    )
    return summary.sort_values(["domain", "reviews"], ascending=[True, False])
