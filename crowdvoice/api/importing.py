"""Reading files into a DataFrame, a workspace or one normalised table."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import pandas as pd
import pyarrow as pa

from crowdvoice.core.errors import UserError
from crowdvoice.core.files import to_frame
from crowdvoice.core.output import check_output_path, write_batches
from crowdvoice.core.schema import REVIEW_SCHEMA
from crowdvoice.core.workspace import PathLike, Workspace
from crowdvoice.readers.import_report import ImportReport
from crowdvoice.readers.items import read_items
from crowdvoice.readers.options import ReadOptions
from crowdvoice.readers.reading import Reading, read_dataframe
from crowdvoice.readers.sources import find_sources
from crowdvoice.readers.tables import normalise, read_table
from crowdvoice.store.importing import store_readings
from crowdvoice.store.journal import Store
from crowdvoice.store.salts import user_salt
from crowdvoice.tasks.maintenance.file_readers import read_any

Files = PathLike | Iterable[PathLike] | pd.DataFrame


def read(
    files: Files,
    *,
    domain: str | None = None,
    item: str | None = None,
    mapping: Mapping[str, str] | None = None,
    rating_max: float | None = None,
    encoding: str | None = None,
    date_order: str | None = None,
    keep: str | Sequence[str] = (),
) -> pd.DataFrame:
    """Read reviews into the review schema: a row for each input row, in order, with distinct ids.

    Args:
        files: a file, folder or archive, a list of them, or a DataFrame.
        domain: the domain of every row.
        item: the item id of every row.
        mapping: from field to column, as in `{"text": "Body"}`; "" leaves a field empty.
        rating_max: the top of the scale, for ratings that do not state their own.
        encoding: the text's encoding, if it is not UTF-8.
        date_order: "day" or "month": which comes first in 01/02/2024.
        keep: columns to keep in `extra`, though they look personal.

    Raises:
        UserError: if a file is missing, unreadable or ambiguous.
    """
    options = read_options(domain, item, mapping, rating_max, encoding, date_order, keep)
    return to_frame(read_table(find_readings(files, options), user_salt()))


def import_files(
    files: Files,
    workspace: PathLike = ".",
    *,
    out: PathLike | None = None,
    domain: str | None = None,
    item: str | None = None,
    mapping: Mapping[str, str] | None = None,
    rating_max: float | None = None,
    encoding: str | None = None,
    date_order: str | None = None,
    keep: str | Sequence[str] = (),
) -> list[ImportReport]:
    """Add reviews to a workspace's store, and report on each file. A failure changes nothing.

    With `out`, write the table that `read` gives to that file instead, and use no workspace.
    The other arguments are those of `read`.
    """
    options = read_options(domain, item, mapping, rating_max, encoding, date_order, keep)
    if out is None:
        return store_readings(find_readings(files, options), Workspace.open(workspace))
    target = Path(out).expanduser()
    reports: list[ImportReport] = []
    batches = normalise(find_readings(files, options, target), reports, user_salt())
    write_batches(batches, REVIEW_SCHEMA, target)
    return reports


def import_items(
    files: Files,
    workspace: PathLike = ".",
    *,
    domain: str | None = None,
    encoding: str | None = None,
) -> int:
    """Add a list of items, which need have no reviews, and count those that are new or changed.

    Its columns are item_id and, if known, name, domain, singer, song and grade.
    """
    opened, items = Workspace.open(workspace), read_item_list(files, domain, encoding)
    with opened.lock():
        return Store(opened).describe_items(items.to_pylist())


def read_item_list(files: Files, domain: str | None, encoding: str | None) -> pa.Table:
    given = files if isinstance(files, pd.DataFrame) else _paths(files)
    return read_items(given, ReadOptions(domain, encoding=encoding))


def read_options(
    domain: str | None = None,
    item: str | None = None,
    mapping: Mapping[str, str] | None = None,
    rating_max: float | None = None,
    encoding: str | None = None,
    date_order: str | None = None,
    keep: str | Sequence[str] = (),
) -> ReadOptions:
    """From the keyword arguments of `read`."""
    kept = [keep] if isinstance(keep, str) else list(keep)
    return ReadOptions(domain, item, mapping or {}, rating_max, encoding, date_order, kept)


def _paths(files: PathLike | Iterable[PathLike]) -> list[Path]:
    paths = [files] if isinstance(files, str | os.PathLike) else list(files)
    if not paths:
        raise UserError("No file was given. Name at least one.")
    return [Path(path).expanduser() for path in paths]


def find_readings(files: Files, options: ReadOptions, out: Path | None = None) -> Iterator[Reading]:
    """Checks the paths at once, and reads each file when it is asked for."""
    if isinstance(files, pd.DataFrame):
        return read_dataframe(files, options)
    sources = find_sources(_paths(files))
    if out:
        check_output_path(out, [source.path for source in sources])
    return (reading for source in sources for reading in read_any(source, options))
