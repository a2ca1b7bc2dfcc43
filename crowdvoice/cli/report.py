"""`crowdvoice report`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import crowdvoice
from crowdvoice.cli.common import app, console, print_table, printable
from crowdvoice.cli.flags import (
    DeviceOption,
    EncoderOption,
    FilesArgument,
    SeedOption,
    ThemesOption,
    reading_flags,
    with_flags,
)

PRINTED_PROBLEMS, PRINTED_DOMAINS = 5, 4


@app.command()
@with_flags(reading_flags)
def report(
    files: FilesArgument,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The report's folder.")],
    period: Annotated[
        str,
        typer.Option(
            metavar="P", help="week, month, quarter, year or auto, for charts and changes."
        ),
    ] = "auto",
    by: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Split by this column first.")
    ] = None,
    language: Annotated[
        str, typer.Option(metavar="L", help="en, zh or auto, for the report's own wording.")
    ] = "auto",
    themes: ThemesOption = None,
    encoder: EncoderOption = None,
    seed: SeedOption = 0,
    device: DeviceOption = "auto",
    **reading: Any,
) -> None:
    """Write the whole report for these files: problems, their cost, changes and the reviews."""
    from crowdvoice.api.report import TABLES
    from crowdvoice.core.files import read_json

    options: dict[str, Any] = {"period": period, "by": by, "language": language, "themes": themes}
    page = crowdvoice.write_report(
        files, out, encoder=encoder, seed=seed, device=device, **options, **reading
    )
    tables = page.with_name(TABLES)
    _print_problems(tables / "points.parquet")
    for line in read_json(tables / "manifest.json")["columns"]:
        console.print(printable(line))
    console.print(f"Report: {page}")


def _print_problems(path: Path) -> None:
    """In the overview's order."""
    import pandas as pd

    if not path.exists():
        return
    points = pd.read_parquet(path).query("sentiment == 'negative' and not is_request")
    points["cost"] = points["rating_cost"].where(points["rating_cost_low"] > 0)
    ordered = points.sort_values(["cost", "reviews"], ascending=False, kind="stable")
    domains = ordered.groupby("domain")["out_of"].first().nlargest(PRINTED_DOMAINS)
    for domain, out_of in domains.items():
        own = ordered[ordered["domain"] == domain][:PRINTED_PROBLEMS]
        columns = {
            "problem": own["point"],
            f"of {out_of:,} reviews": own["reviews"],
            "cost in rating": own["cost"].round(3),
        }
        title = printable(f"Top problems in {domain}" if len(domains) > 1 else "Top problems")
        print_table(pd.DataFrame(columns).dropna(axis="columns", how="all"), title)
