"""Finds ids among ids. pandas makes a Python object of each, and takes ten times as long."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray


def places_of(ids: Any, among: Any) -> NDArray[np.intp]:
    """Where each is first found, or -1. Both are columns of strings."""
    wanted, known = (pa.array(each, pa.large_string()) for each in (ids, among))
    return np.asarray(pc.index_in(wanted, known).fill_null(-1), np.intp)


def are_among(ids: Any, among: Any) -> NDArray[np.bool_]:
    return places_of(ids, among) >= 0
