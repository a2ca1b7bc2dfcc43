"""The whole report from files or a DataFrame, with no workspace."""

import logging
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
import pyarrow as pa

from crowdvoice.api.fitter import Fitter
from crowdvoice.api.importing import Files, find_readings, read_options
from crowdvoice.api.one_shot import prepared
from crowdvoice.api.themes import ThemeCorrections, theme_choices
from crowdvoice.config.params import CapabilityChoices, parse_choices
from crowdvoice.config.section import parse_section
from crowdvoice.config.stages import CheckSettings, ReportSettings
from crowdvoice.core.database import open_database
from crowdvoice.core.errors import UserError
from crowdvoice.core.files import write_json
from crowdvoice.core.parquet import read_parquet, to_frame, to_table, write_parquet
from crowdvoice.core.progress import Steps, in_steps
from crowdvoice.core.schema import ITEM_SCHEMA, REVIEW_SCHEMA
from crowdvoice.core.workspace import PathLike, Workspace
from crowdvoice.models.catalogue import CAPABILITIES
from crowdvoice.models.model import separate_labelled
from crowdvoice.readers.import_report import ImportReport, describe_columns
from crowdvoice.readers.reading import Reading
from crowdvoice.readers.tables import log_reports
from crowdvoice.report.health import Accounts, Health
from crowdvoice.report.insights import Insights
from crowdvoice.report.site import ENTRIES, write_pages
from crowdvoice.report.splits import find_column
from crowdvoice.store.importing import store_readings
from crowdvoice.store.imports import stored_records
from crowdvoice.store.journal import Store
from crowdvoice.tasks.publishing.tables import PUBLISHED_REVIEW_SCHEMA, write_items
from crowdvoice.tasks.validation.verdicts import lossy_imports
from crowdvoice.trends.tables import monthly_counts, write_trends

log = logging.getLogger(__name__)

TABLES = "tables"
MARKER = ".crowdvoice-report"
PREPARING, WRITING = "preparing", "writing the pages"
# Rough shares of the time, with cold caches. Sentiment takes far longer where there are no ratings.
STEP_WEIGHTS = {
    PREPARING: 2,
    "opinions": 50,
    "sentiment": 6,
    "rank": 1,
    "themes": 33,
    "digest": 1,
    "headline": 3,
    "suggest": 1,
    WRITING: 4,
}


def write_report(
    reviews: Files,
    out: PathLike,
    *,
    period: str = "auto",
    by: str | None = None,
    language: str = "auto",
    themes: ThemeCorrections | None = None,
    encoder: PathLike | None = None,
    seed: int = 0,
    device: str = "auto",
    **reading: Any,
) -> Path:
    """Write the report, and its tables in `tables/`. Returns the path of its first page.

    Args:
        reviews: a DataFrame, or whatever else `read` takes.
        out: the folder. An earlier report there is replaced, and nothing else is touched.
        period: "week", "month", "quarter" or "year", or "auto" to suit the data.
        by: a column to split by, before those that the report finds suitable.
        language: of the report's own wording, "en" or "zh". "auto" chooses by the reviews.
        themes: what the `themes` section of params.yaml holds, as a mapping or a YAML file.
        encoder: "auto", "best", "fast", "word2vec" (no download), or a transformer's folder.
        seed: seeds all training.
        device: "cpu", "cuda", or "auto" for a GPU if there is one.
        **reading: the keyword arguments of `read`.
    """
    settings = parse_section(ReportSettings, {"period": period, "by": by, "language": language})
    choices = theme_choices(themes)
    folder = Path(out).expanduser().resolve()
    _refuse_to_overwrite(folder)
    fitter = Fitter(seed, encoder, device)
    readings = find_readings(reviews, read_options(**reading))
    with _temporary_store(readings) as (store, reports), in_steps(STEP_WEIGHTS) as steps:
        steps.begin(PREPARING)
        parts, records = list(store.parts().values()), stored_records(store)
        kept = prepared(_latest_rows(parts))
        if settings.by:
            find_column([kept["extra"]], settings.by)
        with (
            _replacing_report(folder) as aside,
            open_database(store.workspace.scratch, len(kept)) as database,
        ):
            methods = _write_tables(aside / TABLES, kept, fitter, {"themes": choices}, steps)
            manifest = {"capabilities": methods, "columns": describe_columns(reports)}
            write_json(aside / TABLES / "manifest.json", manifest)
            steps.begin(WRITING)
            insights = Insights(aside / TABLES, settings, database)
            lossy = lossy_imports(store.workspace, records, CheckSettings().max_rejected)
            write_pages(aside, insights, Health(Accounts(insights, parts, records), lossy))
            counts = monthly_counts(insights.analysed)
            write_trends(insights.folder, insights.points, counts, insights.trends.changes)
    return folder / "index.html"


@contextmanager
def _temporary_store(readings: Iterable[Reading]) -> Iterator[tuple[Store, list[ImportReport]]]:
    """So that files overlap as they do in a workspace. Its salt goes with it."""
    with TemporaryDirectory(prefix="crowdvoice-") as temporary:
        workspace = Workspace(Path(temporary))
        reports = store_readings(readings, workspace, records_all=True)
        log_reports(replace(each, rejected_path=None) for each in reports)
        yield Store(workspace), reports


def _latest_rows(parts: list[Path]) -> pd.DataFrame:
    tables = (read_parquet(path, REVIEW_SCHEMA.names) for path in parts)
    rows = to_frame(pa.concat_tables([REVIEW_SCHEMA.empty_table(), *tables]))
    return rows.drop_duplicates("review_id", keep="last")


def _write_tables(
    folder: Path,
    reviews: pd.DataFrame,
    fitter: Fitter,
    choices: Mapping[str, CapabilityChoices],
    steps: Steps,
) -> dict[str, Any]:
    """Returns each capability's method, and the facts of its model."""
    write_parquet(folder / "reviews.parquet", to_table(reviews, PUBLISHED_REVIEW_SCHEMA))
    write_items(folder, ITEM_SCHEMA.empty_table())
    methods = {}
    needed = {need for capability in CAPABILITIES.values() for need in capability.needs}
    upstream: dict[str, pd.DataFrame] = {}
    for name, capability in CAPABILITIES.items():
        steps.begin(name)
        own = choices.get(name) or parse_choices(capability, {})
        request = fitter.request(own.options, upstream)
        if reason := capability.why_unsupported(reviews, request):
            log.debug("Skipped %s: %s", name, reason)
            continue
        method, sides = own.chosen_method(capability), separate_labelled(capability, reviews)
        model = fitter.fit(capability, method, *sides, request, own.methods.get(method))
        write_parquet(folder / f"{name}.parquet", table := model.predict(reviews, request))
        if name in needed:
            upstream[name] = to_frame(table)
        methods[name] = {"method": model.method_name, "facts": model.method.facts()}
    return methods


def _refuse_to_overwrite(folder: Path) -> None:
    if folder.is_file():
        raise UserError(f"--out {folder} is a file. Name a folder for the report.")
    taken = [name for name in (*ENTRIES, TABLES) if (folder / name).exists()]
    if taken and not (folder / MARKER).exists():
        raise UserError(f"The report would overwrite {folder / taken[0]}. Name another folder.")


@contextmanager
def _replacing_report(folder: Path) -> Iterator[Path]:
    """Built aside, so that a failure leaves an earlier report whole."""
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".", dir=folder) as temporary:
        yield Path(temporary)
        (folder / MARKER).touch()
        for entry in Path(temporary).iterdir():
            if entry.is_dir():
                shutil.rmtree(folder / entry.name, ignore_errors=True)
            entry.replace(folder / entry.name)
