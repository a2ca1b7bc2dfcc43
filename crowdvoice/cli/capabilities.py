"""`crowdvoice opinions`, `digest`, `rank`, `sentiment`, `headline`, `suggest` and `themes`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import crowdvoice
from crowdvoice.cli import results
from crowdvoice.cli.common import app, console
from crowdvoice.cli.flags import (
    EncoderOption,
    FilesArgument,
    ItemsOption,
    OptionalFilesArgument,
    ThemesOption,
    model_flags,
    reading_flags,
    with_flags,
)

OutOption = Annotated[
    Path | None,
    typer.Option("--out", metavar="OUT", help="A .parquet, .csv or .jsonl file to write."),
]


@app.command()
@with_flags(model_flags, reading_flags)
def opinions(
    files: FilesArgument, out: OutOption = None, encoder: EncoderOption = None, **shared: Any
) -> None:
    """Mark each span that praises, complains or asks for something, in any language."""
    results.check_output(out, files, shared["train"])
    found = crowdvoice.opinions(files, encoder=encoder, with_text=out is None, **shared)
    results.deliver("opinions", found, out)
    results.show_coverage(found)


@app.command()
@with_flags(model_flags, reading_flags)
def digest(
    files: FilesArgument,
    out: OutOption = None,
    words: Annotated[
        int | None, typer.Option(metavar="N", help="The most words in a digest; 70 by default.")
    ] = None,
    ratio: Annotated[
        float | None,
        typer.Option(metavar="R", help="In place of --words, the digest's share of the text."),
    ] = None,
    **shared: Any,
) -> None:
    """Say what each item's reviews say, in a few of their own sentences."""
    results.check_output(out, files, shared["train"])
    results.deliver("digest", crowdvoice.digest(files, words=words, ratio=ratio, **shared), out)


@app.command()
@with_flags(model_flags, reading_flags)
def rank(
    files: FilesArgument,
    out: OutOption = None,
    vectors: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Word vectors from GloVe or word2vec, for --method paper."
        ),
    ] = None,
    **shared: Any,
) -> None:
    """Rank each item's reviews, or each question's answers, by credibility."""
    results.check_output(out, files, shared["train"])
    ranked = crowdvoice.rank(files, vectors=vectors, with_text=out is None, **shared)
    results.deliver("rank", ranked, out)


@app.command()
@with_flags(model_flags, reading_flags)
def sentiment(
    files: FilesArgument, out: OutOption = None, encoder: EncoderOption = None, **shared: Any
) -> None:
    """Say whether each review is positive, from its text alone."""
    results.check_output(out, files, shared["train"])
    scored = crowdvoice.sentiment(files, encoder=encoder, with_text=out is None, **shared)
    results.deliver("sentiment", scored, out)
    counts = scored["sentiment"].value_counts()
    if summary := ", ".join(f"{count:,} {name}" for name, count in counts.items()):
        console.print(f"{summary}, by the method {scored.attrs['method']}.")
    results.show_coverage(scored)


@app.command()
@with_flags(model_flags, reading_flags)
def headline(
    files: FilesArgument, out: OutOption = None, encoder: EncoderOption = None, **shared: Any
) -> None:
    """Generate a short title for each review, with its sentiment, from its text alone."""
    results.check_output(out, files, shared["train"])
    titled = crowdvoice.headline(files, encoder=encoder, with_text=out is None, **shared)
    results.deliver("headline", titled, out)
    console.print(f"These headlines are generated, by the method {titled.attrs['method']}.")
    results.show_coverage(titled)


@app.command()
@with_flags(model_flags, reading_flags)
def suggest(
    files: OptionalFilesArgument = None,
    out: OutOption = None,
    items: ItemsOption = None,
    grade: Annotated[
        int | None,
        typer.Option(metavar="1|2|3", help="The grade to draft for; by default each item's own."),
    ] = None,
    count: Annotated[
        int | None, typer.Option(metavar="N", help="The drafts for each item; 3 by default.")
    ] = None,
    **shared: Any,
) -> None:
    """Generate drafts of comments that fit each item's grade. Nothing is posted."""
    results.check_output(out, files, items, shared["train"])
    drafts = crowdvoice.suggest(
        files or None, items=items or None, grade=grade, count=count, **shared
    )
    results.deliver("suggest", drafts, out)


@app.command()
@with_flags(model_flags, reading_flags)
def themes(
    files: FilesArgument,
    out: OutOption = None,
    count: Annotated[
        int | None, typer.Option(metavar="N", help="The most themes in a domain; 30 by default.")
    ] = None,
    themes: ThemesOption = None,
    encoder: EncoderOption = None,
    **shared: Any,
) -> None:
    """Find the concrete points that the reviews make, and gather them into themes."""
    results.check_output(out, files, shared["train"])
    found = crowdvoice.themes(
        files, count=count, themes=themes, encoder=encoder, with_text=out is None, **shared
    )
    if found.empty and found.attrs["analysed"]:
        console.print("No theme was found in the reviews analysed.")
    results.deliver("themes", found, out)
    results.show_coverage(found)
