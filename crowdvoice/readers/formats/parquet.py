"""Reads Parquet files and DataFrames, whose columns already have types."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate
from typing import IO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from crowdvoice.core.errors import UserError
from crowdvoice.core.files import VERSION_KEY
from crowdvoice.core.schema import require_known_format
from crowdvoice.readers import limits
from crowdvoice.readers.cells import text_array, to_text, with_line_feeds
from crowdvoice.readers.columns.headers import column_names
from crowdvoice.readers.sources import Source
from crowdvoice.readers.spool import Spool

# Each value is what it shares with the one before, and the rest. Arrow cannot leave them packed.
DELTA_ENCODINGS = {"DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"}
BYTES_AT_ONCE = 2**28


def read_parquet_file(source: Source, spool: Spool) -> None:
    try:
        with source.binary() as stream, pq.ParquetFile(stream, pre_buffer=False) as file:
            version = (file.metadata.metadata or {}).get(VERSION_KEY, 0)
            require_known_format(int(version), source.name)
            for size in accumulate(unpacked_sizes(stream, file.metadata)):
                spool.check_size(size)
            for batch in file.iter_batches(limits.BATCH_ROWS):
                _add_table(spool, pa.table(batch))
    except (pa.ArrowException, OSError) as error:
        raise UserError(
            f"{source.name} cannot be read as Parquet ({error}). Export it again."
        ) from None


def read_frame(frame: pd.DataFrame, spool: Spool) -> None:
    if any(name and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    for start in range(0, len(frame), limits.BATCH_ROWS):
        rows = frame.iloc[start : start + limits.BATCH_ROWS]
        columns = [_series_array(series) for _, series in rows.items()]
        _add_table(spool, pa.table(columns, [str(name) for name in frame.columns]))


def _series_array(series: "pd.Series[str]") -> pa.Array:
    try:
        return pa.array(series, from_pandas=True)
    except (pa.ArrowException, UnicodeError, OverflowError):
        # Values of mixed types, as a spreadsheet's column often has.
        pairs = zip(series, series.isna(), strict=True)
        return text_array([None if missing else to_text(value) for value, missing in pairs])


def _add_table(spool: Spool, table: pa.Table) -> None:
    while any(pa.types.is_struct(column.type) for column in table.columns):
        table = table.flatten()
    table = table.rename_columns(column_names(table.column_names))
    spool.lists.update(column.name for column in table.schema if pa.types.is_nested(column.type))
    spool.add(pa.table([_as_text(column) for column in table.columns], table.column_names))


def _as_text(column: pa.ChunkedArray) -> pa.Array:
    if not pa.types.is_nested(column.type) and not pa.types.is_float64(column.type):
        # It fails for images, intervals and the like.
        with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
            return with_line_feeds(pc.cast(column, pa.string()))
    return text_array([to_text(value) for value in column.to_pylist()])


def unpacked_sizes(stream: IO[bytes], metadata: pq.FileMetaData) -> Iterator[int]:
    """Piece by piece, the cheapest first, so that the caller can stop at its limit."""
    groups = [metadata.row_group(n) for n in range(metadata.num_row_groups)]
    chunks = [
        (n, group.column(at)) for n, group in enumerate(groups) for at in range(group.num_columns)
    ]
    widths = {(x := metadata.schema.column(n)).path: x.length for n in range(metadata.num_columns)}
    for _, chunk in chunks:
        yield max(
            chunk.total_uncompressed_size, chunk.num_values * max(widths[chunk.path_in_schema], 1)
        )
    for group, chunk in chunks:
        is_delta = not DELTA_ENCODINGS.isdisjoint(chunk.encodings)
        if chunk.physical_type == "BYTE_ARRAY" and (chunk.has_dictionary_page or is_delta):
            # The chunk itself has been counted.
            yield -chunk.total_uncompressed_size
            path, rows = chunk.path_in_schema, limits.BATCH_ROWS
            if is_delta:
                rows = min(rows, max(BYTES_AT_ONCE // max(chunk.total_uncompressed_size, 1), 1))
            packed = None if is_delta else [path]
            file = pq.ParquetFile(
                stream, metadata=metadata, read_dictionary=packed, pre_buffer=False
            )
            for batch in file.iter_batches(rows, [group], [path], use_threads=False):
                yield sum(map(_text_bytes, batch.columns))


def _text_bytes(values: pa.Array) -> int:
    if pa.types.is_struct(values.type):
        return sum(map(_text_bytes, values.flatten()))
    if pa.types.is_nested(values.type):
        return _text_bytes(values.values)
    if not pa.types.is_dictionary(values.type):
        return int(values.nbytes)
    return pc.sum(pc.binary_length(values.dictionary).take(values.indices)).as_py() or 0
