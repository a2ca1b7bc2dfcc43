"""`crowdvoice rollback`, `forget` and `prune`."""

from pathlib import Path
from typing import Annotated

import typer

import crowdvoice
from crowdvoice.cli.common import WorkspaceOption, app, console, printable
from crowdvoice.core.messages import counted

ROWS_LISTED = 20


@app.command()
def rollback(
    capability: Annotated[str, typer.Argument(metavar="CAPABILITY")],
    workspace: WorkspaceOption = Path(),
    release: Annotated[bool, typer.Option("--release", help="Let promotion choose again.")] = False,
) -> None:
    """Go back to the previous champion, and hold it there until released."""
    model = crowdvoice.rollback(capability, workspace, release=release)
    if release:
        console.print(f"{model} is no longer held. The next run compares it with the candidates.")
    else:
        console.print(f"{capability} is held at {model}. `crowdvoice run` publishes its results.")


@app.command()
def forget(
    workspace: WorkspaceOption = Path(),
    review: Annotated[
        str | None, typer.Option(metavar="ID", help="The review_id to forget.")
    ] = None,
    author: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The name as the source gives it, or an author_id."),
    ] = None,
    purge: Annotated[bool, typer.Option("--purge", help="Clear DVC's cache too.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only list what would go.")] = False,
) -> None:
    """Remove a review or an author for good, and list what still holds the text."""
    done = crowdvoice.forget(workspace, review=review, author=author, purge=purge, dry_run=dry_run)
    if dry_run:
        console.print(f"This would remove {counted(done.rows, 'row')}. Nothing has been removed.")
        for row in done.reviews[:ROWS_LISTED]:
            day = f", {row['posted_at']:%Y-%m-%d}" if row["posted_at"] else ""
            console.print(printable(f"  {row['review_id']}: {row['domain']} {row['item_id']}{day}"))
        if done.rows > ROWS_LISTED:
            console.print(f"  and {done.rows - ROWS_LISTED:,} more")
        return
    removed = f"Removed {counted(done.rows, 'row')} from the store, the journal and the snapshot."
    console.print(removed if done.rows else "That was forgotten already.")
    if done.released:
        console.print(f"No longer held by a rollback: {', '.join(done.released)}.")
    console.print("The text may still be in:")
    for place in done.still_held:
        console.print(printable(f"  {place}"))


@app.command()
def prune(
    workspace: WorkspaceOption = Path(),
    keep: Annotated[
        int | None,
        typer.Option(metavar="N", help="The commits whose data stays; by default history.keep."),
    ] = None,
) -> None:
    """Drop old versions from DVC's cache. No review and no current result is dropped."""
    console.print(f"Freed {crowdvoice.prune(workspace, keep=keep) / 2**20:,.1f} MB.")
