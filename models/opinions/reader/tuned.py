"""Scores pieces with the fine-tuned transformer, and reads no review twice."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from crowdvoice.core.hashing import hash_files, hash_values
from crowdvoice.models.encoders.cache import STORED_TYPE
from crowdvoice.models.encoders.pretrained import MULTILINGUAL, Checkpoint
from crowdvoice.models.opinions.pieces import Pieces
from crowdvoice.models.opinions.scores import COLUMNS
from crowdvoice.models.state import Array
from crowdvoice.models.training.context import Request

WEIGHTS = Path(__file__).with_name("tuned.safetensors")
# The most that an interrupted run has to read again.
REVIEWS_AT_ONCE = 5000


@dataclass(frozen=True)
class Tuned:
    """One that `is_rough` may use half precision on a CPU too. That is enough to teach by."""

    base: Checkpoint = MULTILINGUAL
    weights: Path = WEIGHTS
    is_rough: bool = False

    def score(self, pieces: Pieces, request: Request) -> Array:
        basis = hash_values(self.base.revision, _hash_of_reader(self.weights), self.is_rough)
        reviews = np.unique(pieces.review).tolist()
        keys = [hash_values(basis, *pieces.fields[2 * at : 2 * at + 2]) for at in reviews]
        known = request.cache.find(keys) if request.cache else {}
        # Sorted, so that the same reviews in any order make the same batches.
        new = sorted({k: at for k, at in zip(keys, reviews, strict=True) if k not in known}.items())
        for start in range(0, len(new), REVIEWS_AT_ONCE):
            known |= self._read(pieces, dict(new[start : start + REVIEWS_AT_ONCE]), request)
        flat = np.concatenate([np.empty(0), *(known[key] for key in keys)], dtype=np.float32)
        return flat.reshape(-1, COLUMNS)

    def _read(self, pieces: Pieces, new: dict[str, int], request: Request) -> dict[str, Array]:
        from crowdvoice.models.opinions.reader.network import load_network

        network = load_network(self.base, self.weights, request.device)
        read = network.read(pieces, np.array(list(new.values())), self.is_rough)
        # Rounded as in the cache, so that a first run and a second agree.
        found = {key: each.astype(STORED_TYPE).ravel() for key, each in zip(new, read, strict=True)}
        if request.cache:
            request.cache.add(found)
        return found


@cache
def _hash_of_reader(weights: Path) -> str:
    """With the code that cuts and reads a review, since the cache holds a row for each piece."""
    here = Path(__file__).parent
    code = here.parent / "pieces.py", here / "windows.py", here / "network.py"
    return hash_files([weights, *code])
