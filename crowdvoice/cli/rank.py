"""`crowdvoice rank`."""

from pathlib import Path
from typing import Annotated

import typer

import crowdvoice
from crowdvoice.cli import importing, one_shot
from crowdvoice.cli.common import app, console

SHOWN_AN_ITEM = 10


@app.command()
def rank(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...")],
    out: one_shot.OutOption = None,
    method: one_shot.MethodOption = None,
    vectors: Annotated[
        Path | None,
        typer.Option("--vectors", metavar="FILE", help="GloVe or word2vec, for --method paper."),
    ] = None,
    train: one_shot.TrainOption = None,
    workspace: one_shot.ChampionOption = None,
    seed: one_shot.SeedOption = 0,
    domain: importing.DomainOption = None,
    item: importing.ItemOption = None,
    maps: importing.MapOption = None,
    rating_max: importing.RatingMaxOption = None,
    encoding: importing.EncodingOption = None,
    date_order: importing.DateOrderOption = None,
) -> None:
    """Rank each item's reviews, or each question's answers, by credibility."""
    one_shot.check_output(out, [*files, *(train or [])])
    ranked = crowdvoice.rank(
        files,
        method=method,
        vectors=vectors,
        train=train or None,
        workspace=workspace,
        seed=seed,
        with_text=out is None,
        **importing.read_arguments(domain, item, maps, rating_max, encoding, date_order),
    )
    if out is not None:
        one_shot.deliver("rank", ranked, out, shown=[])
        return
    best = ranked[ranked["rank"] <= SHOWN_AN_ITEM].sort_values(["domain", "item_id", "rank"])
    readable = best.assign(
        credibility=best["credibility"].map("{:.2f}".format).mask(best["is_noise"], "noise"),
        text=one_shot.openings(best["text"]),
    )
    one_shot.deliver("rank", readable, None, shown=["item_id", "rank", "credibility", "text"])
    if len(best) < len(ranked):
        console.print(f"Each item's top {SHOWN_AN_ITEM}. --out writes all {len(ranked):,} rows.")
