"""What a model has learned, in the only two forms that it is saved in: arrays and JSON."""

from dataclasses import dataclass, field
from typing import Any

import numpy.typing as npt

Array = npt.NDArray[Any]


@dataclass(frozen=True)
class State:
    arrays: dict[str, Array] = field(default_factory=dict)
    values: dict[str, Any] = field(default_factory=dict)

    def __or__(self, other: "State") -> "State":
        return State(self.arrays | other.arrays, self.values | other.values)
