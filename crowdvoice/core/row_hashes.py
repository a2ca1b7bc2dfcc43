"""Hashes whole columns, with no Python code run for each row: they set the pace of an import."""

import unicodedata
from collections.abc import Callable, Iterable
from hashlib import blake2s

import pyarrow as pa
import pyarrow.compute as pc
from xxhash import xxh3_128_hexdigest

from crowdvoice.core.hashing import HASH_BYTES
from crowdvoice.core.schema import TIMESTAMP

# Few enough that Python reuses their memory.
HASH_ROWS = 1_000
# Two rows that share a text this long are one review, or come from one source.
TELLING_TEXT_LENGTH = 40
MICROSECONDS_A_MINUTE = 60_000_000


def hash_rows(columns: list[pa.ChunkedArray]) -> pa.Array:
    return _hash_each(join_columns(columns), lambda rows: map(xxh3_128_hexdigest, rows))


def pseudonyms(authors: pa.ChunkedArray, salt: str) -> pa.Array:
    """The author id of each name. Unlike a review's id, it needs a hash that cannot be undone."""
    names = pc.dictionary_encode(authors.combine_chunks())
    salted = pc.binary_join_element_wise(salt, names.dictionary, "")
    hashes = _hash_each(salted, lambda rows: map(blake2s.hexdigest, map(blake2s, rows)))
    return hashes.take(names.indices)


def hash_column(strings: pa.ChunkedArray) -> str:
    """One hash for all the rows, in order."""
    whole = pa.ListArray.from_arrays([0, len(strings)], strings.combine_chunks())
    return xxh3_128_hexdigest(pc.binary_join(whole, "\x1e")[0].as_buffer())


def join_columns(columns: list[pa.ChunkedArray]) -> pa.ChunkedArray:
    """Each row's values as one string. Times count as microseconds, nulls as empty."""
    strings = map(_as_strings, columns)
    return pc.binary_join_element_wise(*strings, "\x1f", null_handling="replace")


def canonical(strings: pa.ChunkedArray) -> pa.ChunkedArray:
    """Without what saving a file again may change unseen: outer spaces, no-break ones, NFD."""
    strings = pc.utf8_trim_whitespace(strings)
    is_wide = pc.invert(pc.fill_null(pc.string_is_ascii(strings), True)).combine_chunks()
    wide = strings.filter(is_wide).to_pylist() if is_wide.true_count else []
    plain = [unicodedata.normalize("NFC", text).replace("\xa0", " ") for text in wide]
    if plain == wide:
        return strings
    return pc.replace_with_mask(strings, is_wide, pa.array(plain, pa.string()))


def _as_strings(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if column.type == TIMESTAMP:
        column = column.cast(pa.int64())
    elif pa.types.is_floating(column.type):
        # Ratings take few values, and printing a float is slow.
        distinct = pc.unique(column)
        return distinct.cast(pa.string()).take(pc.index_in(column, distinct))
    return column.cast(pa.string())


def _hash_each(
    strings: pa.Array, hexdigests: Callable[[Iterable[bytes]], Iterable[str]]
) -> pa.Array:
    rows = strings.cast(pa.binary())
    slices = (rows.slice(start, HASH_ROWS) for start in range(0, len(rows) + 1, HASH_ROWS))
    # Through numpy, the rows reach Python in half the time.
    digests = (hexdigests(each.to_numpy(zero_copy_only=False)) for each in slices)
    hashes = [pa.array(list(each), pa.binary()) for each in digests]
    return pc.binary_slice(pa.concat_arrays(hashes), 0, 2 * HASH_BYTES).cast(pa.string())


def words_hashes(rows: pa.Table) -> pa.ChunkedArray:
    """Of stored rows: the hash of the title and text, with which `content_hash` starts."""
    return pc.utf8_slice_codeunits(rows["content_hash"], 0, 2 * HASH_BYTES)


def is_telling(rows: pa.Table) -> pa.ChunkedArray:
    """Whether no second person would write a row: it is long, or timed to the second."""
    lengths = (pc.fill_null(pc.utf8_length(rows[name]), 0) for name in ("title", "text"))
    return pc.or_(pc.greater_equal(pc.add(*lengths), TELLING_TEXT_LENGTH), is_timed(rows))


def is_timed(rows: pa.Table) -> pa.ChunkedArray:
    moments = pc.fill_null(rows["posted_at"].cast(pa.int64()), 0)
    minutes = pc.multiply(pc.divide(moments, MICROSECONDS_A_MINUTE), MICROSECONDS_A_MINUTE)
    return pc.not_equal(moments, minutes)
