"""What the commands share: the application, its common flags and the terminal."""

from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

app = typer.Typer(
    help="Turn a pile of reviews into answers that can be checked.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

# Markup and emoji codes are off, so a review's "[red]" or ":smile:" stays text.
console = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)

WorkspaceOption = Annotated[
    Path, typer.Option("--workspace", "-w", metavar="DIR", help="The workspace.")
]
