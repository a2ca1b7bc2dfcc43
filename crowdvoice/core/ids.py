"""Finds ids among ids. pandas makes a Python object of each, and takes ten times as long."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from crowdvoice.core.schema import ITEM_KEY


def places_of(ids: Any, among: Any) -> NDArray[np.intp]:
    """Where each is first found, or -1. Both are columns of strings."""
    wanted, known = (as_strings(each) for each in (ids, among))
    return np.asarray(pc.index_in(wanted, known).fill_null(-1), np.intp)


def as_strings(column: Any) -> pa.Array | pa.ChunkedArray:
    """`pa.array` would take an Arrow column apart, value by value."""
    is_arrow = isinstance(column, pa.Array | pa.ChunkedArray)
    return column.cast(pa.string()) if is_arrow else pa.array(column, pa.string())


def strings(column: pa.ChunkedArray) -> list[str]:
    """A missing one is empty. `to_pylist` takes several times as long."""
    listed: list[str] = column.fill_null("").to_numpy().tolist()
    return listed


def numbered(names: Iterable[str]) -> tuple[NDArray[np.intp], dict[str, int]]:
    """Each name's number, and the distinct names with theirs, in the order of first use."""
    known: dict[str, int] = {}
    return np.array([known.setdefault(name, len(known)) for name in names], np.intp), known


def are_among(ids: Any, among: Any) -> NDArray[np.bool_]:
    return places_of(ids, among) >= 0


def item_names(rows: Any) -> pa.Array | pa.ChunkedArray:
    """For each row, an id of its item. The domain's length comes first, so no two are the same."""
    domain, item = (as_strings(rows[name]) for name in ITEM_KEY)
    length = pc.binary_length(domain).cast(pa.string())
    return pc.binary_join_element_wise(length, domain, item, " ")
