"""The two encoders of opinions. A model keeps its own, so later weights cannot change it."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

import numpy as np
import pandas as pd
from safetensors.numpy import load_file
from xxhash import xxh3_128_hexdigest

from crowdvoice.core.hashing import hash_values
from crowdvoice.models.encoders.cache import encode_once
from crowdvoice.models.encoders.encoder import FAST, may_download
from crowdvoice.models.encoders.pretrained import MULTILINGUAL, Checkpoint
from crowdvoice.models.state import Array, State
from crowdvoice.models.themes.meanings.student import student_encodings
from crowdvoice.models.themes.meanings.vectors import WIDTH, Meanings
from crowdvoice.models.training.context import Context, Request
from crowdvoice.models.training.student_weights import unpacked

if TYPE_CHECKING:
    from crowdvoice.models.themes.meanings.reading import Reading

TUNED_WEIGHTS = Path(__file__).with_name("tuned.safetensors")
STUDENT_WEIGHTS = Path(__file__).with_name("student.safetensors")
# Raise it when the same weights would give other vectors: it is part of each cache key.
ENCODING_VERSION = 2
TEXTS_AT_ONCE = 20_000
# With the encoder `fast`, the transformer reads at most so many opinions to teach its student.
# With fewer than the least, it reads all itself.
MOST_LESSONS, LEAST_LESSONS = 30_000, 3000


@dataclass
class TunedEncoder:
    weights: dict[str, Array]
    base: Checkpoint = MULTILINGUAL
    knows_negation: ClassVar[bool] = True

    def __post_init__(self) -> None:
        self._readings: dict[str, Reading] = {}

    def encode(self, texts: Sequence[str], request: Request) -> Array:
        keys = [hash_values(self._basis, text) for text in texts]

        def encode_new(new: list[str]) -> Array:
            return self._reading(request.device).encode(new)

        found = encode_once(request.cache, keys, texts, encode_new, TEXTS_AT_ONCE)
        return np.array(found, np.float32).reshape(-1, WIDTH)

    def state(self) -> State:
        return State(self.weights, {"base": asdict(self.base)})

    @cached_property
    def _basis(self) -> str:
        learned = b"".join(self.weights[name].tobytes() for name in sorted(self.weights))
        return hash_values(ENCODING_VERSION, self.base.revision, xxh3_128_hexdigest(learned))

    def _reading(self, device: str) -> "Reading":
        from crowdvoice.models.themes.meanings.reading import Reading

        if device not in self._readings:
            self._readings[device] = Reading(self.base, self.weights, device)
        return self._readings[device]


@dataclass
class StudentEncoder:
    weights: dict[str, Array]
    # A sum of words puts "it fades" next to "it does not fade".
    knows_negation: ClassVar[bool] = False

    def encode(self, texts: Sequence[str], request: Request) -> Array:
        return student_encodings(self._unpacked, texts)

    def state(self) -> State:
        return State(self.weights)

    @cached_property
    def _unpacked(self) -> dict[str, Array]:
        return unpacked(self.weights)


OpinionEncoder = TunedEncoder | StudentEncoder


def meanings_of(texts: "pd.Series[str]", encoder: OpinionEncoder, request: Request) -> Meanings:
    places, distinct = pd.factorize(texts)
    return Meanings.of(encoder.encode(distinct.tolist(), request))[places]


def choose_encoder(texts: Sequence[str], context: Context) -> OpinionEncoder:
    """As the `encoder` setting says. A student is taught on the first of these distinct texts."""
    if not may_download(context):
        return StudentEncoder(load_file(STUDENT_WEIGHTS))
    if context.encoder != FAST or len(texts) < LEAST_LESSONS:
        return TunedEncoder(load_file(TUNED_WEIGHTS))
    from crowdvoice.models.themes.meanings.teaching import teach

    lessons, teacher = texts[:MOST_LESSONS], TunedEncoder(load_file(TUNED_WEIGHTS))
    wanted = teacher.encode(lessons, context.request)
    return StudentEncoder(teach(lessons, wanted, context, load_file(STUDENT_WEIGHTS)))


def restore_encoder(state: State) -> OpinionEncoder:
    if "base" in state.values:
        return TunedEncoder(state.arrays, Checkpoint(**state.values["base"]))
    return StudentEncoder(state.arrays)
