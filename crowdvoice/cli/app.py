"""All the commands. Their modules import the API only when run, to keep --help quick."""

from importlib import import_module
from importlib.metadata import version
from typing import Annotated

import typer

from crowdvoice.cli.common import app as app

COMMAND_MODULES = (
    "workspaces",
    "importing",
    "crawling",
    "running",
    "exporting",
    "status",
    "upkeep",
    "quarantine",
    "report",
    "capabilities",
    "benchmark",
)

for _module in COMMAND_MODULES:
    import_module(f"crowdvoice.cli.{_module}")


def _print_version(is_wanted: bool) -> None:
    if is_wanted:
        typer.echo(f"crowdvoice {version('crowdvoice')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass
