"""Scores pieces with the fine-tuned transformer, and reads no review twice."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np

from crowdvoice.core.hashing import hash_files, hash_values
from crowdvoice.models.encoders.cache import encode_once
from crowdvoice.models.encoders.pretrained import MULTILINGUAL, Checkpoint
from crowdvoice.models.opinions.pieces import Pieces
from crowdvoice.models.opinions.scores import COLUMNS
from crowdvoice.models.state import Array
from crowdvoice.models.training.context import Request

WEIGHTS = Path(__file__).with_name("tuned.safetensors")
REVIEWS_AT_ONCE = 5000


@dataclass(frozen=True)
class Tuned:
    base: Checkpoint = MULTILINGUAL
    weights: Path = WEIGHTS

    def score(self, pieces: Pieces, request: Request) -> Array:
        basis = hash_values(self.base.revision, _hash_of_reader(self.weights))
        reviews = np.unique(pieces.review).tolist()
        keys = [hash_values(basis, *pieces.fields[2 * at : 2 * at + 2]) for at in reviews]
        read = partial(self._read, pieces, request.device)
        found = encode_once(request.cache, keys, reviews, read, REVIEWS_AT_ONCE)
        return np.concatenate([np.empty(0), *found], dtype=np.float32).reshape(-1, COLUMNS)

    def _read(self, pieces: Pieces, device: str, reviews: list[int]) -> Iterable[Array]:
        from crowdvoice.models.opinions.reader.reading import load_reading

        return load_reading(self.base, self.weights, device).read(pieces, np.array(reviews))


@cache
def _hash_of_reader(weights: Path) -> str:
    """With the code that cuts and reads a review, since the cache holds a row for each piece."""
    here = Path(__file__).parent
    cutting = here.parent / "cutting.py", here.parent / "pieces.py"
    return hash_files([weights, *cutting, here / "windows.py", here / "reading.py"])
