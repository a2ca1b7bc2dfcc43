"""Skip-gram word vectors, trained with gensim and stored without a pickle."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from crowdvoice.config.stages import EmbedSettings
from crowdvoice.core.preparation import distinct_texts
from crowdvoice.core.text import PUNCTUATION, tagged_tokens
from crowdvoice.models.state import Array, State

# A small corpus needs more passes before its vectors point anywhere.
WORDS_TO_READ = 3_000_000
MIN_EPOCHS, MAX_EPOCHS = 5, 40


@dataclass(frozen=True)
class WordVectors:
    """Row i of `matrix` is the vector of `words[i]`, which occurred `counts[i]` times."""

    words: list[str]
    matrix: Array
    counts: Array

    @cached_property
    def rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    def main_axes(self, words: Sequence[str], dimensions: int) -> Array:
        """These words' vectors along their main axes, at unit spread. Zero for a word with none."""
        table = np.zeros((len(words), dimensions), np.float32)
        places = [at for at, word in enumerate(words) if word in self.rows]
        if len(places) > 1:
            found = self.matrix[[self.rows[words[at]] for at in places]]
            left, spread, _ = np.linalg.svd(found - found.mean(axis=0), full_matrices=False)
            main = (left * spread)[:, :dimensions]
            table[places, : main.shape[1]] = main / main.std()
        return table

    def state(self) -> State:
        arrays = {"vectors.matrix": self.matrix, "vectors.counts": self.counts}
        return State(arrays, {"vectors.words": self.words})

    @classmethod
    def from_state(cls, state: State) -> "WordVectors":
        arrays = state.arrays
        return cls(
            state.values["vectors.words"], arrays["vectors.matrix"], arrays["vectors.counts"]
        )


def unit(vectors: Array) -> Array:
    """Scale along the last axis to length 1; a zero vector stays zero."""
    lengths: Array = np.linalg.norm(vectors, axis=-1, keepdims=True)
    scaled: Array = vectors / lengths.clip(min=1e-9)
    return scaled


def train_vectors(reviews: pd.DataFrame, settings: EmbedSettings, seed: int) -> WordVectors:
    """Train on each distinct text once. The same reviews in any order give the same vectors."""
    from gensim.models import Word2Vec

    corpus = list(_sentences(reviews))
    # A second worker would make every run differ, and so rerun every later stage.
    model = Word2Vec(
        sg=1,
        vector_size=settings.dimensions,
        window=settings.window,
        min_count=settings.min_count,
        seed=seed,
        workers=1,
    )
    model.build_vocab(corpus)
    words = list(model.wv.index_to_key)
    if words:
        passes = np.clip(WORDS_TO_READ // model.corpus_total_words, MIN_EPOCHS, MAX_EPOCHS)
        model.train(corpus, total_examples=len(corpus), epochs=settings.epochs or int(passes))
    counts = np.array([model.wv.get_vecattr(word, "count") for word in words], dtype=np.int64)
    return WordVectors(words, model.wv.vectors, counts)


def _sentences(reviews: pd.DataFrame) -> Iterator[list[str]]:
    distinct = distinct_texts(reviews)
    for sentences in distinct["sentences"]:
        for sentence in sentences:
            yield [token for token, tag in tagged_tokens(sentence) if tag != PUNCTUATION]
