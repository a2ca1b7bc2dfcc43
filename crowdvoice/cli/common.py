"""What the commands share: the application, its common flags and the terminal."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich import box
from rich.console import Console
from rich.table import Table

if TYPE_CHECKING:
    import pandas as pd

app = typer.Typer(
    help="Turn a pile of reviews into answers that can be checked.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

# Markup and emoji codes are off, so a review's "[red]" or ":smile:" stays text.
console = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
if not console.is_terminal:
    # Otherwise a table in a log is folded to 80 columns.
    console.width = 120

WorkspaceOption = Annotated[
    Path, typer.Option("--workspace", "-w", metavar="DIR", help="The workspace.")
]


def printable(text: str) -> str:
    """The text without the control codes that a terminal would obey."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


def print_table(rows: "pd.DataFrame", title: str | None = None, show_lines: bool = False) -> None:
    table = Table(title=title, show_lines=show_lines, box=box.SIMPLE_HEAD, pad_edge=False)
    for name in rows:
        is_number = rows[name].dtype.kind in "if"
        table.add_column(str(name), justify="right" if is_number else "left", overflow="fold")
    for row in rows.astype(object).fillna("").itertuples(index=False):
        table.add_row(*(printable(str(value)) for value in row))
    console.print(table, soft_wrap=False)
