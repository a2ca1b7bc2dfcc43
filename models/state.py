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

    def under(self, name: str) -> "State":
        """This state as a named part of a larger one."""
        return State({f"{name}/{k}": v for k, v in self.arrays.items()}, {name: self.values})

    def part(self, name: str) -> "State":
        """The inverse of `under`."""
        head = f"{name}/"
        arrays = {k.removeprefix(head): v for k, v in self.arrays.items() if k.startswith(head)}
        return State(arrays, self.values[name])
