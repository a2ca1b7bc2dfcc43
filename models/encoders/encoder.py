"""The kinds of encoder, and how a method gets one and saves it."""

from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from crowdvoice.core.hashing import hash_values
from crowdvoice.core.text import clean
from crowdvoice.models.encoders.cache import encode_once
from crowdvoice.models.encoders.pretrained import LAYERS, PINNED, Checkpoint
from crowdvoice.models.encoders.student import Student
from crowdvoice.models.encoders.word_vectors import WordVectors
from crowdvoice.models.nlp.tokens import Tokens
from crowdvoice.models.state import Array, State
from crowdvoice.models.training.context import Context, Request

AUTO, BEST, FAST, WORD2VEC = "auto", "best", "fast", "word2vec"
# Raise it when the same checkpoint would give other vectors: it is part of each cache key.
ENCODING_VERSION = 1
# Far more than the transformer reads of either end.
END_CHARACTERS = 3000
TEXTS_AT_ONCE = 5000
SIF_WEIGHT = 1e-3


@dataclass(frozen=True)
class PretrainedEncoder:
    """One that `is_rough` may use half precision on a CPU too. That is enough to teach by."""

    checkpoint: Checkpoint
    is_rough: bool = False

    @property
    def name(self) -> str:
        return Path(self.checkpoint.name).name

    def encode(self, reviews: pd.DataFrame, request: Request) -> Array:
        texts = [_readable(text) for text in reviews["text"]]
        rough = ["rough"] * self.is_rough
        basis = ENCODING_VERSION, self.checkpoint.revision, self.checkpoint.prefix, *rough
        keys = [hash_values(*basis, text) for text in texts]
        encode = partial(self._encode_new, device=request.device)
        return np.array(encode_once(request.cache, keys, texts, encode, TEXTS_AT_ONCE), np.float32)

    def topics(self, encodings: Array) -> Array:
        """The top layer's part, which tells subjects apart better than all of them do."""
        return encodings[:, -encodings.shape[1] // len(LAYERS) :]

    def _encode_new(self, texts: list[str], device: str) -> Array:
        from crowdvoice.models.encoders.transformer import load_transformer

        return load_transformer(self.checkpoint, device).encode(texts, self.is_rough)

    def state(self) -> State:
        return State(values={"checkpoint": asdict(self.checkpoint)})


@dataclass(frozen=True)
class StaticEncoder:
    """The mean of a text's word vectors, rare words weighing more (Arora, Liang and Ma, 2017)."""

    vectors: WordVectors
    name = WORD2VEC

    def encode(self, reviews: pd.DataFrame, request: Request) -> Array:
        matrix, rows, counts = self.vectors.matrix, self.vectors.rows, self.vectors.counts
        weights = SIF_WEIGHT / (SIF_WEIGHT + counts / max(counts.sum(), 1))
        tokens = Tokens.of(reviews)
        row = tokens.values(lambda word: rows.get(word, -1), np.int32)
        cells = weights[row[row >= 0]], (tokens.review[row >= 0], row[row >= 0])
        uses = sparse.csr_array(cells, shape=(len(reviews), len(matrix)))
        means: Array = uses @ matrix / uses.sum(axis=1).clip(min=1e-12)[:, None]
        return means.astype(np.float32)

    def topics(self, encodings: Array) -> Array:
        return encodings

    def state(self) -> State:
        return self.vectors.state()


Encoder = PretrainedEncoder | Student | StaticEncoder


def choose_encoder(context: Context, language: str) -> Encoder:
    """The encoder that the `encoder` setting names, for "en" or "zh"."""
    if context.encoder == WORD2VEC:
        return StaticEncoder(context.vectors())
    if context.encoder == FAST:
        return context.students().get(language) or pretrained(context.teacher, language)
    return pretrained(None if context.encoder in (AUTO, BEST) else context.encoder, language)


def may_download(context: Context) -> bool:
    """Whoever names a folder, or word2vec, wants no download."""
    return context.encoder in (AUTO, BEST) or (context.encoder == FAST and not context.teacher)


def pretrained(folder: str | None, language: str) -> PretrainedEncoder:
    """The model in a folder, or else the pinned one."""
    own = Checkpoint.in_folder(Path(folder).expanduser()) if folder else PINNED[language]
    return PretrainedEncoder(own)


def restore_encoder(state: State) -> Encoder:
    if "checkpoint" in state.values:
        return PretrainedEncoder(Checkpoint(**state.values["checkpoint"]))
    if "teacher" in state.values:
        return Student.from_state(state)
    return StaticEncoder(WordVectors.from_state(state))


def spread_of(encodings: Array) -> Array:
    """Divided by this, each dimension weighs the same, and a centred row's length is about 1."""
    spread: Array = encodings.std(axis=0).clip(min=1e-6) * encodings.shape[1] ** 0.5
    return spread


def _readable(text: str) -> str:
    if len(text) > 2 * END_CHARACTERS:
        text = f"{text[:END_CHARACTERS]} {text[-END_CHARACTERS:]}"
    return " ".join(clean(text).split())
