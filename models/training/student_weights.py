"""A student's weights as they are stored: its `table` in bytes, and the rest in half precision."""

from collections.abc import Mapping

import numpy as np

from crowdvoice.models.state import Array

# What one step of a byte is worth.
TABLE_STEP = 1 / 100


def packed(weights: Mapping[str, Array]) -> dict[str, Array]:
    table = np.rint(weights["table"] / TABLE_STEP).clip(-127, 127).astype(np.int8)
    return {name: each.astype(np.float16) for name, each in weights.items()} | {"table": table}


def unpacked(stored: Mapping[str, Array]) -> dict[str, Array]:
    """In single precision, which they are computed in."""
    weights = {name: each.astype(np.float32) for name, each in stored.items()}
    return weights | {"table": weights["table"] * np.float32(TABLE_STEP)}
