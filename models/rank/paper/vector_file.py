"""Reads word vectors from a GloVe or word2vec file."""

import gzip
from collections.abc import Container, Iterator
from pathlib import Path

import numpy as np

from crowdvoice.core.errors import UserError
from crowdvoice.models.state import Array

# These files list words by frequency. The commonest are kept for reviews that are yet to come.
COMMON_WORDS = 20_000
CURE = "Name a GloVe or word2vec file: a word and its numbers on each line, or a .bin file."


def read_vector_file(name: str, wanted: Container[str]) -> dict[str, Array]:
    """The vectors of the wanted words and the commonest others, by their lower-case spelling."""
    path = Path(name).expanduser()
    if not path.is_file():
        raise UserError(f"There is no vector file {path}. {CURE}")
    is_binary = path.name.removesuffix(".gz").endswith(".bin")
    vectors: dict[str, Array] = {}
    try:
        for word, numbers in _binary_entries(path) if is_binary else _text_entries(path):
            word = word.lower()
            if word not in vectors and (word in wanted or len(vectors) < COMMON_WORDS):
                vectors[word] = _vector(word, numbers)
    except (ValueError, EOFError, gzip.BadGzipFile) as error:
        raise UserError(f"Cannot read vectors from {path}: {error}. {CURE}") from None
    if not vectors:
        raise UserError(f"{path} holds no vectors. {CURE}")
    return vectors


def _text_entries(path: Path) -> Iterator[tuple[str, list[str]]]:
    """gensim would parse every line, and fails on the words with spaces in Common Crawl GloVe."""
    dimensions = 0
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig") as file:
        for number, line in enumerate(file, 1):
            # Not any white space: some of these files' words are, or hold, other kinds of it.
            fields = [field for field in line.rstrip().replace("\t", " ").split(" ") if field]
            is_header = not dimensions and len(fields) == 2 and all(map(str.isdigit, fields))
            if is_header or not fields:
                continue
            dimensions = dimensions or max(len(fields) - 1, 2)
            if len(fields) <= dimensions:
                raise ValueError(f"line {number} is not a word and {dimensions} numbers")
            yield " ".join(fields[:-dimensions]), fields[-dimensions:]


def _binary_entries(path: Path) -> Iterator[tuple[str, Array]]:
    from gensim.models import KeyedVectors

    loaded = KeyedVectors.load_word2vec_format(str(path.resolve()), binary=True)
    yield from zip(loaded.index_to_key, loaded.vectors, strict=True)


def _vector(word: str, numbers: list[str] | Array) -> Array:
    vector = np.array(numbers, dtype=np.float32)
    if not np.isfinite(vector).all():
        raise ValueError(f"the vector of {word!r} is not finite")
    return vector
