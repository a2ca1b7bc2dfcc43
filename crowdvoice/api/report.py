"""The whole report from files or a DataFrame, with no workspace."""

import logging
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from crowdvoice.api.fitter import Fitter
from crowdvoice.api.importing import Files, read
from crowdvoice.api.one_shot import prepared
from crowdvoice.core.errors import UserError
from crowdvoice.core.files import to_table, write_json, write_parquet
from crowdvoice.core.schema import ITEM_SCHEMA
from crowdvoice.core.section import parse_section
from crowdvoice.core.settings import ReportSettings
from crowdvoice.core.workspace import PathLike
from crowdvoice.models.catalogue import CAPABILITIES
from crowdvoice.models.encoders.cache import EncodingCache
from crowdvoice.models.model import separate_labelled
from crowdvoice.models.training import Request
from crowdvoice.report.analysed import withhold_guesses
from crowdvoice.report.insights import Insights
from crowdvoice.report.site import ENTRIES, Health, write_pages
from crowdvoice.report.splits import split_values
from crowdvoice.tasks.publish import PUBLISHED_REVIEW_SCHEMA, write_items
from crowdvoice.trends.tables import write_trends

log = logging.getLogger(__name__)

TABLES = "tables"
MARKER = ".crowdvoice-report"


def write_report(
    reviews: Files,
    out: PathLike,
    *,
    period: str = "month",
    by: str | None = None,
    encoder: PathLike | None = None,
    seed: int = 0,
    **reading: Any,
) -> Path:
    """Write the report, and its tables in `tables/`. Returns the path of its first page.

    Args:
        reviews: a DataFrame, or whatever else `read` takes.
        out: the folder. An earlier report there is replaced, and nothing else is touched.
        period: "week", "month", "quarter" or "year": the last complete one is tested for changes.
        by: a column to split by, such as the cabin or the country.
        encoder: "auto", "best", "fast", "word2vec" (no download), or a transformer's folder.
        seed: seeds all training.
        **reading: the keyword arguments of `read`.
    """
    settings = parse_section(ReportSettings, {"period": period, "by": by})
    folder = Path(out).expanduser().resolve()
    _refuse_to_overwrite(folder)
    fitter = Fitter(seed, encoder)
    rows = read(reviews, **reading)
    if settings.by:
        split_values(rows, settings.by)
    kept = prepared(rows)
    with _replacing_report(folder) as aside:
        _write_tables(aside / TABLES, kept, fitter)
        withhold_guesses(aside / TABLES)
        insights = Insights(aside / TABLES, settings)
        write_trends(insights.folder, insights.taken, insights.analysed, settings)
        empty = len(rows) - len(kept)
        write_pages(aside, insights, Health({"empty_text": empty} if empty else {}))
    return folder / "index.html"


def _write_tables(folder: Path, reviews: pd.DataFrame, fitter: Fitter) -> None:
    write_parquet(folder / "reviews.parquet", to_table(reviews, PUBLISHED_REVIEW_SCHEMA))
    write_items(folder, ITEM_SCHEMA.empty_table())
    methods = {}
    for name, capability in CAPABILITIES.items():
        log.info("Working on %s", name)
        request = Request(capability.Settings.model_validate({}), cache=EncodingCache.of_user())
        if reason := capability.why_unsupported(reviews, request):
            log.info("Skipped: %s", reason)
            continue
        model = fitter.fit(capability, None, *separate_labelled(capability, reviews), request)
        write_parquet(folder / f"{name}.parquet", model.predict(reviews, request))
        methods[name] = {"method": model.method_name, "facts": model.method.facts()}
    write_json(folder / "manifest.json", {"capabilities": methods})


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
