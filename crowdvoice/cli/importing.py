"""`crowdvoice import` and `fetch`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

import typer

import crowdvoice
from crowdvoice.cli.common import WorkspaceOption, app, console, printable
from crowdvoice.cli.flags import ItemsOption, OptionalFilesArgument, reading_flags, with_flags
from crowdvoice.core.errors import UserError


@app.command("import")
@with_flags(reading_flags)
def import_files(
    files: OptionalFilesArgument = None,
    workspace: WorkspaceOption = Path(),
    out: Annotated[
        Path | None,
        typer.Option(
            "--out", metavar="OUT", help="Only write the table: .parquet, .csv or .jsonl."
        ),
    ] = None,
    query: Annotated[
        str | None,
        typer.Option(
            metavar="SQL", help="The SQL that gives the reviews, if FILE is a database's URL."
        ),
    ] = None,
    items: ItemsOption = None,
    **reading: Any,
) -> None:
    """Add files, folders, archives, saved pages or a database's rows to the store."""
    if items:
        domain, encoding = reading.pop("domain"), reading.pop("encoding")
        if files or out or query or any(reading.values()):
            raise UserError("Import --items on its own: it takes only -w, --domain and --encoding.")
        changed = crowdvoice.import_items(items, workspace, domain=domain, encoding=encoding)
        console.print(f"Items that are new or changed: {changed:,}")
        return
    _print_reports(crowdvoice.import_files(files or [], workspace, out=out, query=query, **reading))
    if out:
        console.print(f"Wrote {out}")


@app.command()
def fetch(
    name: Annotated[
        str, typer.Argument(metavar="NAME", help="A data set, such as skytrax, or `models`.")
    ],
    workspace: WorkspaceOption = Path(),
    mirror: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Take the files from DIR/NAME; download nothing."),
    ] = None,
) -> None:
    """Download a pinned public data set, verify it and import it.

    `fetch models` downloads every pretrained model that a later run would, and makes no workspace.
    """
    if name == "models":
        folders = crowdvoice.fetch("models", workspace, mirror)
        _print_reports(f"Ready: {folder}" for folder in folders)
        console.print("No later run with these settings needs to download a model.")
        return
    _print_reports(crowdvoice.fetch(name, workspace, mirror))
    console.print(f"Next, in {workspace.resolve()}: `crowdvoice run`.")


def _print_reports(reports: Iterable[object]) -> None:
    for report in reports:
        console.print("\n".join(map(printable, str(report).split("\n"))))
