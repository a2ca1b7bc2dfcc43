"""`crowdvoice import`, and the reading flags that every command with a FILE shares."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, TypedDict

import typer

import crowdvoice
from crowdvoice.cli.common import WorkspaceOption, app, console, printable
from crowdvoice.core.errors import UserError

DomainOption = Annotated[
    str | None, typer.Option("--domain", metavar="NAME", help="The domain of every row.")
]
ItemOption = Annotated[
    str | None, typer.Option("--item", metavar="ID", help="The item that every row is about.")
]
MapOption = Annotated[
    list[str] | None,
    typer.Option(
        "--map", metavar="FIELD=COLUMN", help="Take a field from a column: text=Body. Repeatable."
    ),
]
RatingMaxOption = Annotated[
    float | None, typer.Option("--rating-max", metavar="N", help="What ratings are out of.")
]
EncodingOption = Annotated[
    str | None, typer.Option("--encoding", metavar="NAME", help="The encoding, if not UTF-8.")
]
DateOrderOption = Annotated[
    str | None,
    typer.Option("--date-order", metavar="day|month", help="Which comes first in 01/02/2024."),
]
ItemsOption = Annotated[
    list[Path] | None,
    typer.Option(
        "--items", metavar="FILE", help="A list of items: item_id, singer, song, grade. Repeatable."
    ),
]


class ReadArguments(TypedDict):
    domain: str | None
    item: str | None
    mapping: dict[str, str]
    rating_max: float | None
    encoding: str | None
    date_order: str | None


def read_arguments(
    domain: str | None,
    item: str | None,
    maps: list[str] | None,
    rating_max: float | None,
    encoding: str | None,
    date_order: str | None,
) -> ReadArguments:
    """The reading flags as keyword arguments of `crowdvoice.read`."""
    mapping: dict[str, str] = {}
    for pair in maps or []:
        field, equals, column = (part.strip() for part in pair.partition("="))
        if not equals:
            raise UserError(f"--map {pair} has no '='. Write FIELD=COLUMN, as in --map text=Body.")
        if mapping.setdefault(field, column) != column:
            raise UserError(f"--map gives {field} two columns. Keep one.")
    return ReadArguments(
        domain=domain,
        item=item,
        mapping=mapping,
        rating_max=rating_max,
        encoding=encoding,
        date_order=date_order,
    )


def print_reports(reports: Iterable[object]) -> None:
    for report in reports:
        console.print("\n".join(map(printable, str(report).split("\n"))))


@app.command("import")
def import_files(
    files: Annotated[list[Path] | None, typer.Argument(metavar="FILE...")] = None,
    workspace: WorkspaceOption = Path(),
    out: Annotated[
        Path | None,
        typer.Option(
            "--out", metavar="OUT", help="Only write the table: .parquet, .csv or .jsonl."
        ),
    ] = None,
    items: ItemsOption = None,
    domain: DomainOption = None,
    item: ItemOption = None,
    maps: MapOption = None,
    rating_max: RatingMaxOption = None,
    encoding: EncodingOption = None,
    date_order: DateOrderOption = None,
) -> None:
    """Add files, folders, archives or saved pages to the store."""
    arguments = read_arguments(domain, item, maps, rating_max, encoding, date_order)
    if items:
        if files or out or item or maps:
            raise UserError("Import --items on its own: it takes only -w, --domain and --encoding.")
        changed = crowdvoice.import_items(items, workspace, domain=domain, encoding=encoding)
        console.print(f"Items that are new or changed: {changed:,}")
        return
    print_reports(crowdvoice.import_files(files or [], workspace, out=out, **arguments))
    if out:
        console.print(f"Wrote {out}")
