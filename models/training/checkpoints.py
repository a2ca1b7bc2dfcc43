"""Where a method's loops save their progress, so that an interrupted training resumes."""

import json
import shutil
import time
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pooch
from safetensors import safe_open
from safetensors.numpy import save_file

from crowdvoice.core.files import replacing
from crowdvoice.models.state import State

SECONDS_BETWEEN_SAVES = 30.0


@dataclass
class SavedProgress:
    """The folder belongs to one training: its name must stand for the rows, settings and code."""

    folder: Path
    _saved_at: float = field(default_factory=time.monotonic)

    @classmethod
    def of_user(cls, name: str) -> "SavedProgress":
        """For work with no workspace."""
        return cls(pooch.os_cache("crowdvoice") / "progress" / name)

    @property
    def is_due(self) -> bool:
        return time.monotonic() - self._saved_at >= SECONDS_BETWEEN_SAVES

    def save(self, loop: int, state: State) -> None:
        # safetensors writes an array's buffer as it lies, whatever its strides.
        arrays = {name: np.asarray(each, order="C") for name, each in state.arrays.items()}
        with replacing(self._path(loop)) as temporary:
            save_file(arrays, temporary, {"values": json.dumps(state.values)})
        self._saved_at = time.monotonic()

    def load(self, loop: int) -> State | None:
        if not self._path(loop).exists():
            return None
        with safe_open(self._path(loop), "numpy") as file:
            arrays = {name: file.get_tensor(name) for name in file.offset_keys()}
            return State(arrays, json.loads(file.metadata()["values"]))

    def clear(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def _path(self, loop: int) -> Path:
        return self.folder / f"{loop}.safetensors"
