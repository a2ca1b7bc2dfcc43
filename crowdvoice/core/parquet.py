"""Parquet files, stamped with the format version, and tables as DataFrames."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq
from numpy.typing import NDArray

from crowdvoice.core.files import FORMAT_VERSION, replacing, require_known_format
from crowdvoice.core.text import SENTENCES_TYPE

VERSION_KEY, PROVENANCE_KEY = b"crowdvoice.format_version", b"crowdvoice.provenance"
Provenance = Mapping[str, Any] | None

# Arrow reads this twice as fast as its default, Snappy, and the files are a tenth smaller.
COMPRESSION = {"compression": "zstd", "compression_level": -1}
# A dictionary and statistics would cost these columns a third of their time, and gain nothing.
SELDOM_REPEATED = frozenset(
    "review_id author_id title text url extra headline content_hash text_hash writer serial".split()  # noqa: SIM905
)

NUMBERED = pa.schema(dict.fromkeys(["number", "file", "row"], pa.int64()))

# Without these, one null turns a column of whole numbers into floats.
NULLABLE_DTYPES = {
    pa.int8(): pd.Int8Dtype(),
    pa.int64(): pd.Int64Dtype(),
    pa.bool_(): pd.BooleanDtype(),
}


def stamp(schema: pa.Schema, provenance: Provenance = None) -> pa.Schema:
    """The schema with the format version, and what made a published table, as its metadata."""
    made_from = {PROVENANCE_KEY: json.dumps(provenance)} if provenance else {}
    return schema.with_metadata({VERSION_KEY: str(FORMAT_VERSION), **made_from})


def write_parquet(path: Path, table: pa.Table, provenance: Provenance = None) -> None:
    stamped = table.replace_schema_metadata(stamp(table.schema, provenance).metadata)
    with replacing(path) as temporary:
        pq.write_table(stamped, temporary, **_options(table.schema))


def write_parquet_batches(
    path: Path, batches: Iterable[pa.Table], schema: pa.Schema, provenance: Provenance = None
) -> None:
    """A row group for each batch, holding one at a time."""
    stamped = stamp(schema, provenance)
    with replacing(path) as file, pq.ParquetWriter(file, stamped, **_options(schema)) as writer:
        for batch in batches:
            writer.write_table(batch)


@contextmanager
def parquet_writer(path: Path, schema: pa.Schema) -> Iterator[Callable[[pa.Table], None]]:
    """Yield a function that writes a batch, in a thread, while the caller makes the next."""
    writer = pq.ParquetWriter(path, stamp(schema), **_options(schema))
    with writer, ThreadPoolExecutor(1) as thread:
        writing = thread.submit(lambda: None)

        def write(batch: pa.Table) -> None:
            nonlocal writing
            writing.result()
            writing = thread.submit(writer.write_table, batch)

        yield write
        writing.result()


def _options(schema: pa.Schema) -> dict[str, Any]:
    repeating = [name for name in schema.names if name not in SELDOM_REPEATED]
    return {**COMPRESSION, "use_dictionary": repeating, "write_statistics": repeating}


def iter_parquet(
    path: Path,
    columns: Sequence[str] | None = None,
    rows: int = 20_000,
    categories: Sequence[str] = (),
) -> Iterator[pa.Table]:
    """A file with no rows gives one empty table."""
    with _opened(path, categories) as file:
        if not file.metadata.num_rows:
            yield file.read(columns).replace_schema_metadata()
        for batch in file.iter_batches(rows, columns=columns):
            yield pa.Table.from_batches([batch]).replace_schema_metadata()


def count_rows(path: Path) -> int:
    return int(pq.read_metadata(path).num_rows)


def format_version(path: Path) -> int:
    return int(pq.read_metadata(path).metadata[VERSION_KEY])


def read_parquet(
    path: Path, columns: Sequence[str] | None = None, categories: Sequence[str] = ()
) -> pa.Table:
    """A column among the `categories` holds each distinct text once."""
    with _opened(path, categories) as file:
        return file.read(columns).replace_schema_metadata()


def take_rows(
    path: Path, rows: NDArray[np.integer], columns: Sequence[str] | None = None
) -> pa.Table:
    """`rows` are sorted, and not empty. Only the row groups that hold them are read."""
    with _opened(path) as file:
        sizes = (file.metadata.row_group(n).num_rows for n in range(file.num_row_groups))
        starts = np.cumsum([0, *sizes])
        taken = [
            _taken(file.read_row_group(group, columns, use_threads=False), own - starts[group])
            for group, own in enumerate(np.split(rows, np.searchsorted(rows, starts[1:-1])))
            if len(own)
        ]
    return pa.concat_tables(taken).replace_schema_metadata()


def take_numbered(
    paths: Sequence[Path], numbers: NDArray[np.integer], columns: Sequence[str]
) -> Iterator[pa.Table]:
    """The rows of all the files count from 0, and `numbers` are sorted.

    Each row also gets its `number`, its `file`'s place among the paths, and its `row` there.
    """
    starts = np.cumsum([0, *map(count_rows, paths)])
    for file, own in enumerate(np.split(numbers, numbers.searchsorted(starts[1:-1]))):
        if len(own):
            table = take_rows(paths[file], rows := own - starts[file], columns)
            for field, values in zip(NUMBERED, (own, np.full(len(own), file), rows), strict=True):
                table = table.append_column(field, pa.array(values, field.type))
            yield table


def as_dataset(paths: Iterable[Path], schema: pa.Schema) -> ds.Dataset:
    """For a query that reads the files once, which is far quicker than loading them first."""
    return ds.dataset(list(paths), schema, "parquet")


def _taken(table: pa.Table, rows: NDArray[np.integer]) -> pa.Table:
    return table if np.array_equal(rows, np.arange(len(table))) else table.take(rows)


@contextmanager
def _opened(path: Path, categories: Sequence[str] = ()) -> Iterator[pq.ParquetFile]:
    # What Arrow buffers ahead stays until the file is closed, so all of it would end up in memory.
    with pq.ParquetFile(path, read_dictionary=categories, pre_buffer=False) as file:
        require_known_format(int(file.metadata.metadata[VERSION_KEY]), path)
        yield file


def to_frame(table: pa.Table) -> pd.DataFrame:
    frame: pd.DataFrame = table.to_pandas(types_mapper=_dtype_of)
    return frame


def _dtype_of(kind: pa.DataType) -> Any:
    """Sentences stay in Arrow, where `Tokens` reads them with no Python object for each token."""
    return pd.ArrowDtype(SENTENCES_TYPE) if kind == SENTENCES_TYPE else NULLABLE_DTYPES.get(kind)


def to_table(frame: pd.DataFrame, schema: pa.Schema) -> pa.Table:
    if frame.empty:
        return schema.empty_table()
    return pa.Table.from_pandas(frame, schema, preserve_index=False).replace_schema_metadata()
