"""Reads Parquet files and DataFrames, whose columns already have types."""

from itertools import accumulate

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from crowdvoice.core.errors import UserError
from crowdvoice.core.files import VERSION_KEY
from crowdvoice.core.readers import limits
from crowdvoice.core.readers.cells import text_array, to_text, with_line_feeds
from crowdvoice.core.readers.headers import column_names
from crowdvoice.core.readers.parquet_sizes import unpacked_sizes
from crowdvoice.core.readers.sources import Source
from crowdvoice.core.readers.spool import Spool
from crowdvoice.core.schema import require_known_format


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
    if pa.types.is_nested(column.type) or pa.types.is_float64(column.type):
        return text_array([to_text(value) for value in column.to_pylist()])
    try:
        return with_line_feeds(pc.cast(column, pa.string()))
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        # Images, intervals and the like.
        return text_array([to_text(value) for value in column.to_pylist()])
