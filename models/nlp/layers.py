"""The layers of the students, which run without torch."""

from collections.abc import Mapping

import numpy as np

from crowdvoice.models.state import Array


def linear(weights: Mapping[str, Array], name: str, rows: Array) -> Array:
    outputs: Array = rows @ weights[f"{name}.weight"].T
    outputs += weights[f"{name}.bias"]
    return outputs


def rectified(weights: Mapping[str, Array], name: str, rows: Array) -> Array:
    """The linear layer, then a ReLU."""
    outputs = linear(weights, name, rows)
    # numpy compares with a row of zeros in half the time that it takes with a single one.
    np.maximum(outputs, np.zeros(outputs.shape[1], outputs.dtype), out=outputs)
    return outputs
