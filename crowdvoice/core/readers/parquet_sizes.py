"""How large a Parquet file is once it is read. It may hold a text once for any number of rows."""

from collections.abc import Iterator
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from crowdvoice.core.readers import limits

# Each value is what it shares with the one before, and the rest. Arrow cannot leave them packed.
DELTA_ENCODINGS = {"DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"}
BYTES_AT_ONCE = 2**28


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
