"""Stored files: written whole or not at all, stamped with the format version, checked when read."""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from crowdvoice.core.schema import FORMAT_VERSION, require_known_format
from crowdvoice.core.text import SENTENCES_TYPE

VERSION_KEY, PROVENANCE_KEY = b"crowdvoice.format_version", b"crowdvoice.provenance"
Provenance = Mapping[str, Any] | None

# Without these, one null turns a column of whole numbers into floats.
NULLABLE_DTYPES = {
    pa.int8(): pd.Int8Dtype(),
    pa.int64(): pd.Int64Dtype(),
    pa.bool_(): pd.BooleanDtype(),
}


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path, which becomes `path` if the block ends without an error."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        yield temporary
        move_durably(temporary, path)
    finally:
        temporary.unlink(missing_ok=True)


def remove_leftovers(*folders: Path) -> None:
    """The temporary files of a killed command. Hold the workspace lock."""
    for folder in folders:
        for path in folder.rglob(".*.tmp"):
            if not path.is_dir():
                path.unlink()


def move_durably(source: Path, target: Path) -> None:
    """Rename a file once its bytes are on disk, so a power cut cannot leave half of it."""
    with source.open("rb") as file:
        os.fsync(file.fileno())
    source.replace(target)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as temporary:
        temporary.write_text(text, encoding="utf-8")


def write_json(path: Path, content: Mapping[str, Any]) -> None:
    stamped = {"format_version": FORMAT_VERSION, **content}
    write_text(path, json.dumps(stamped, indent=1, ensure_ascii=False, allow_nan=False) + "\n")


def read_json(path: Path) -> dict[str, Any]:
    content: dict[str, Any] = json.loads(path.read_text(encoding="utf-8"))
    require_known_format(content.pop("format_version"), path)
    return content


def stamp(schema: pa.Schema, provenance: Provenance = None) -> pa.Schema:
    """The schema with the format version, and what made a published table, as its metadata."""
    made_from = {PROVENANCE_KEY: json.dumps(provenance)} if provenance else {}
    return schema.with_metadata({VERSION_KEY: str(FORMAT_VERSION), **made_from})


def write_parquet(path: Path, table: pa.Table, provenance: Provenance = None) -> None:
    stamped = table.replace_schema_metadata(stamp(table.schema, provenance).metadata)
    with replacing(path) as temporary:
        pq.write_table(stamped, temporary)


def write_parquet_batches(
    path: Path, batches: Iterable[pa.Table], schema: pa.Schema, provenance: Provenance = None
) -> None:
    """A row group for each batch, holding one at a time."""
    stamped = stamp(schema, provenance)
    with replacing(path) as temporary, pq.ParquetWriter(temporary, stamped) as writer:
        for batch in batches:
            writer.write_table(batch)


@contextmanager
def parquet_writer(path: Path, schema: pa.Schema) -> Iterator[Callable[[pa.Table], None]]:
    """Yield a function that writes a batch, in a thread, while the caller makes the next."""
    # Dictionaries and statistics cost a third of the time, and do nothing for free text.
    writer = pq.ParquetWriter(path, stamp(schema), use_dictionary=False, write_statistics=False)
    with writer, ThreadPoolExecutor(1) as thread:
        writing = thread.submit(lambda: None)

        def write(batch: pa.Table) -> None:
            nonlocal writing
            writing.result()
            writing = thread.submit(writer.write_table, batch)

        yield write
        writing.result()


def iter_parquet(
    path: Path, columns: Sequence[str] | None = None, rows: int = 20_000
) -> Iterator[pa.Table]:
    with pq.ParquetFile(path) as file:
        require_known_format(int(file.metadata.metadata[VERSION_KEY]), path)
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
    with pq.ParquetFile(path, read_dictionary=categories) as file:
        require_known_format(int(file.metadata.metadata[VERSION_KEY]), path)
        return file.read(columns).replace_schema_metadata()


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
