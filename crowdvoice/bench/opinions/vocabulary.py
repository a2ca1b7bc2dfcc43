"""Gives the student what the transformer knows of words that the lessons have seldom or never.

While the student is taught, a small network turns the transformer's encoding of each word into a
part of its vector. Those parts are then added to the table, so reading needs neither.
"""

import re

import numpy as np
import torch
from safetensors.numpy import load_file
from torch import Tensor, nn
from torch.nn import functional

from crowdvoice.core.progress import track
from crowdvoice.models.encoders.tuned_bert import load_bert, load_tokeniser
from crowdvoice.models.nlp.hashed_words import hashes_of
from crowdvoice.models.opinions.pieces import Pieces
from crowdvoice.models.opinions.reader.student import (
    BUCKET_BITS,
    WORD_WIDTH,
    Inputs,
    keys_of,
    words_of,
)
from crowdvoice.models.opinions.reader.teaching import Student
from crowdvoice.models.opinions.reader.tuned import Tuned
from crowdvoice.models.state import Array

LEAST_USES, MOST_TOKENS = 2, 16
COMPONENTS, HIDDEN, SCALE = 192, 64, 0.3
# The words' vectors would not fit the stored bytes, so they shrink and the next layers grow.
SHRINKAGE = 2
# A token that starts a word in Latin or Cyrillic letters.
_WORD_TOKEN = re.compile("▁[a-zà-ɏа-яё]+")


def choose_words(lessons: Pieces, teacher: Tuned) -> list[str]:
    """The lessons' and the tokeniser's, in the order of their keys."""
    used = words_of(lessons)
    words = {used.distinct[at] for at in np.flatnonzero(np.bincount(used.word) >= LEAST_USES)}
    tokens = map(str.lower, load_tokeniser(teacher.base).get_vocab())
    every = sorted(words | {each[1:] for each in tokens if _WORD_TOKEN.fullmatch(each)})
    return [every[at] for at in np.unique(keys_of(hashes_of(every)), return_index=True)[1]]


def encode_words(words: list[str], teacher: Tuned, device: str) -> Array:
    """For each, the mean of its tokens' vectors when the transformer reads it alone."""
    tokenised = (each.ids for each in load_tokeniser(teacher.base).encode_batch_fast(words))
    rows = [[*each[:-1][: MOST_TOKENS - 1], each[-1]] for each in tokenised]
    found = load_bert(teacher.base, load_file(teacher.weights), device).states(rows)
    means = {
        at: states[1:-1].sum(axis=0) / max(len(states) - 2, 1)
        for at, states in track(found, "encoding words", len(words))
    }
    return np.array([means[at] for at in range(len(words))])


class InformedStudent(Student):
    def __init__(self, words: list[str], encodings: Array) -> None:
        super().__init__(keys_of(hashes_of(words)))
        self.encodings = torch.tensor(_main_components(encodings))
        self.informer = nn.Sequential(
            nn.Linear(self.encodings.shape[1], HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, WORD_WIDTH)
        )

    def word_vectors(self, inputs: Inputs) -> Tensor:
        places = torch.tensor(inputs.own[0]) - 2**BUCKET_BITS
        parts = self._parts(self.encodings[places.clamp(min=0)]) * (places >= 0)[:, None]
        return super().word_vectors(inputs) + functional.embedding(torch.tensor(inputs.word), parts)

    def plain(self) -> Student:
        """One that reads alike with no encodings."""
        student = Student(self.vocabulary)
        student.load_state_dict(self.state_dict(), strict=False)
        with torch.no_grad():
            student.table[2**BUCKET_BITS :] += self._parts(self.encodings)
            student.table.div_(SHRINKAGE)
            student.filter.weight.mul_(SHRINKAGE)
            student.piece.weight[:, :WORD_WIDTH].mul_(SHRINKAGE)
        return student

    def _parts(self, encodings: Tensor) -> Tensor:
        parts: Tensor = SCALE * self.informer(encodings)
        return parts


def _main_components(encodings: Array) -> Array:
    """Half whitened, so that the few strongest do not drown the others."""
    centred = encodings - encodings.mean(axis=0)
    variances, axes = np.linalg.eigh(centred.T @ centred / len(centred))
    components = centred @ axes[:, -COMPONENTS:] / variances[-COMPONENTS:].clip(min=1e-6) ** 0.25
    scaled: Array = (components / components.std()).astype(np.float32)
    return scaled
