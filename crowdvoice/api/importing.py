"""Reading files into a DataFrame, a workspace or one normalised table."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path

import pandas as pd
import pyarrow as pa

from crowdvoice.core.addresses import is_address, is_database, reaching, remote_path, shown
from crowdvoice.core.errors import UserError
from crowdvoice.core.output import check_output_path, write_batches
from crowdvoice.core.parquet import to_frame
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
from crowdvoice.tasks.connections.file_readers import read_any

Files = PathLike | Iterable[PathLike] | pd.DataFrame


def read(
    files: Files,
    *,
    query: str | None = None,
    domain: str | None = None,
    item: str | None = None,
    mapping: Mapping[str, str | Sequence[str]] | None = None,
    rating_max: float | None = None,
    encoding: str | None = None,
    date_order: str | None = None,
    keep: str | Sequence[str] = (),
) -> pd.DataFrame:
    """Read reviews into the review schema: a row for each input row, in order, with distinct ids.

    Args:
        files: a file, folder or archive, its fsspec address, a list of them, or a DataFrame.
        query: SQL that gives the reviews, where `files` is a database's SQLAlchemy URL.
        domain: the domain of every row.
        item: the item id of every row.
        mapping: from field to column, as in `{"text": "Body"}`; "" leaves a field empty.
            The text may have a list of columns.
        rating_max: the top of the scale, for ratings that do not state their own.
        encoding: the text's encoding, if it is guessed wrong.
        date_order: "day" or "month": which comes first in 01/02/2024.
        keep: columns to keep in `extra`, though they look personal.

    Raises:
        UserError: if a file is missing, unreadable or ambiguous.
    """
    options = read_options(domain, item, mapping, rating_max, encoding, date_order, keep)
    return to_frame(read_table(find_readings(files, options, query=query), user_salt()))


def import_files(
    files: Files,
    workspace: PathLike = ".",
    *,
    out: PathLike | None = None,
    query: str | None = None,
    domain: str | None = None,
    item: str | None = None,
    mapping: Mapping[str, str | Sequence[str]] | None = None,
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
        return store_readings(find_readings(files, options, query=query), Workspace.open(workspace))
    target = Path(out).expanduser()
    reports: list[ImportReport] = []
    batches = normalise(find_readings(files, options, target, query), reports, user_salt())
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
    given = (
        files if isinstance(files, pd.DataFrame) else [Path(x).expanduser() for x in _listed(files)]
    )
    return read_items(given, ReadOptions(domain, encoding=encoding))


def read_options(
    domain: str | None = None,
    item: str | None = None,
    mapping: Mapping[str, str | Sequence[str]] | None = None,
    rating_max: float | None = None,
    encoding: str | None = None,
    date_order: str | None = None,
    keep: str | Sequence[str] = (),
) -> ReadOptions:
    """From the keyword arguments of `read`."""
    kept = [keep] if isinstance(keep, str) else list(keep)
    return ReadOptions(domain, item, mapping or {}, rating_max, encoding, date_order, kept)


def _listed(files: PathLike | Iterable[PathLike]) -> list[PathLike]:
    given = [files] if isinstance(files, str | os.PathLike) else list(files)
    if not given:
        raise UserError("No file was given. Name at least one.")
    return given


def find_readings(
    files: Files, options: ReadOptions, out: Path | None = None, query: str | None = None
) -> Iterator[Reading]:
    """Checks the paths at once, and reads each file when it is asked for."""
    if isinstance(files, pd.DataFrame):
        return read_dataframe(files, options)
    readings = [_readings_of(each, options, out, query) for each in _listed(files)]
    return chain.from_iterable(readings)


def _readings_of(
    given: PathLike, options: ReadOptions, out: Path | None, query: str | None
) -> Iterator[Reading]:
    address = str(given)
    if is_address(given) and is_database(address):
        if not query:
            raise UserError(
                f"{shown(address)} is taken for a database. Import its reviews with "
                "`crowdvoice import URL --query 'SELECT ...'`."
            )
        from crowdvoice.readers.databases import read_query

        return read_query(address, query, options)
    if query:
        raise UserError("--query needs a database's URL, such as sqlite:///shop.db, and no file.")
    if is_address(given):
        return _remote_readings(address, options)
    sources = find_sources([Path(given).expanduser()])
    if out:
        check_output_path(out, [source.path for source in sources])
    return (reading for source in sources for reading in read_any(source, options))


def _remote_readings(address: str, options: ReadOptions) -> Iterator[Reading]:
    with reaching(address):
        for source in find_sources([remote_path(address)]):
            yield from read_any(source, options)
