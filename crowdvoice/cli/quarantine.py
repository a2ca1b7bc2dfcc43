"""`crowdvoice quarantine`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import crowdvoice
from crowdvoice.cli.common import WorkspaceOption, app, console, print_table, printable
from crowdvoice.core.messages import counted

if TYPE_CHECKING:
    from crowdvoice.api.quarantine import Quarantined

ROWS_SHOWN, CHARACTERS_SHOWN = 10, 150
AFTER_RELEASE = {
    "batch": "The next run takes it in.",
    "file": "The next run reads it again.",
    "import": "What it lost stays on the Health page, but is no longer a problem.",
}
SHOWN_COLUMNS = ["review_id", "item_id", "posted_at", "rating", "title", "text"]

quarantine = typer.Typer(no_args_is_help=True, rich_markup_mode=None)
app.add_typer(
    quarantine, name="quarantine", help="Batches that failed their checks, and unreadable files."
)

IdsArgument = Annotated[list[str], typer.Argument(metavar="ID...", help="As `list` gives them.")]


@quarantine.command("list")
def list_entries(workspace: WorkspaceOption = Path()) -> None:
    """List what waits for a decision, with the reasons."""
    entries = crowdvoice.list_quarantine(workspace)
    for entry in entries:
        _describe(entry)
    if not entries:
        console.print("Nothing is in quarantine.")


@quarantine.command()
def show(
    name: Annotated[str, typer.Argument(metavar="ID")],
    workspace: WorkspaceOption = Path(),
    out: Annotated[
        Path | None, typer.Option(metavar="OUT", help="Write all its rows: .parquet, .csv, .jsonl.")
    ] = None,
) -> None:
    """Show why a batch failed, and its first rows."""
    entry, rows = crowdvoice.show_quarantined(name, workspace, rows=None if out else ROWS_SHOWN)
    _describe(entry)
    if out:
        from crowdvoice.core.output import write_output
        from crowdvoice.core.parquet import to_table
        from crowdvoice.core.schema import REVIEW_SCHEMA

        write_output(to_table(rows, REVIEW_SCHEMA), out)
        console.print(f"Wrote {out}")
    elif len(rows):
        days, texts = rows["posted_at"].dt.strftime("%Y-%m-%d"), rows["text"].str[:CHARACTERS_SHOWN]
        print_table(rows[SHOWN_COLUMNS].assign(posted_at=days, text=texts))


@quarantine.command()
def release(names: IdsArgument, workspace: WorkspaceOption = Path()) -> None:
    """Have the next run accept a batch as it is, try a file again, or accept its lost lines."""
    for entry in crowdvoice.release_quarantined(names, workspace):
        console.print(f"Released {entry.id}. {AFTER_RELEASE[entry.kind]}")


@quarantine.command()
def drop(
    names: IdsArgument,
    workspace: WorkspaceOption = Path(),
    recrawl: Annotated[
        bool, typer.Option("--recrawl", help="Have the next crawl look for its reviews again.")
    ] = False,
) -> None:
    """Delete a batch from the store, or pass over a file until it changes."""
    for entry in crowdvoice.drop_quarantined(names, workspace, recrawl=recrawl):
        fate = "The file stays where it is." if entry.kind == "file" else "Its rows are deleted."
        console.print(f"Dropped {entry.id}. {fate}")


def _describe(entry: "Quarantined") -> None:
    size = "" if entry.rows is None else f"{counted(entry.rows, 'row')} from "
    console.print(printable(f"{entry.id}  {size}{entry.origin}"))
    console.print(printable(f"  {entry.reason}"))
