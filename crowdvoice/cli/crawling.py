"""`crowdvoice crawl`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import crowdvoice
from crowdvoice.cli.common import WorkspaceOption, app, console
from crowdvoice.core.errors import RunFailedError, UserError

OWN_ARGUMENTS = {"spider", "urls", "workspace"}


@app.command()
def crawl(
    spider: Annotated[
        str, typer.Argument(metavar="SPIDER", help="amazon, appstore, skytrax or karaoke.")
    ],
    urls: Annotated[list[str], typer.Argument(metavar="URL...", help="Addresses, or ASINs.")],
    workspace: WorkspaceOption = Path(),
    domain: Annotated[
        str | None, typer.Option(metavar="NAME", help="The domain to file the reviews under.")
    ] = None,
    max_pages: Annotated[
        int | None, typer.Option(metavar="N", help="The most pages to read of any one list.")
    ] = None,
    preset: Annotated[
        str | None, typer.Option(metavar="sample|netease", help="The karaoke API's layout.")
    ] = None,
    assignments: Annotated[
        list[str] | None,
        typer.Option(
            "--set",
            metavar="NAME=VALUE",
            help="Any other setting of a source: delay_seconds=5, work.grade=3. Repeatable.",
        ),
    ] = None,
) -> None:
    """Collect the reviews at some addresses now, and say how each crawl ended."""
    flags = {"domain": domain, "max_pages": max_pages, "preset": preset}
    settings = {name: value for name, value in flags.items() if value is not None}
    for assignment in assignments or []:
        _assign(settings, assignment)
    records = crowdvoice.crawl(spider, urls, workspace, **settings)
    for record in records:
        console.print(record.describe())
    if failed := sum(record.failed for record in records):
        raise RunFailedError(
            f"{failed} of {len(records)} crawls failed. The reviews read until then are stored."
        )


def _assign(settings: dict[str, Any], assignment: str) -> None:
    """Add NAME=VALUE to `settings`; each dot in NAME goes one level down."""
    name, equals, value = assignment.partition("=")
    *groups, key = path = name.strip().split(".")
    if not equals:
        raise UserError(f"--set {assignment} has no '='. Write NAME=VALUE, as in --set retries=5.")
    if path[0] in OWN_ARGUMENTS:
        raise UserError(f"--set cannot give the {path[0]}. See `crowdvoice crawl --help`.")
    level: Any = settings
    for group in groups:
        level = level.setdefault(group, {}) if isinstance(level, dict) else level
    if not isinstance(level, dict) or key in level:
        raise UserError(f"--set {assignment} changes a setting that is already given. Keep one.")
    level[key] = value
