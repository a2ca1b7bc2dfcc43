"""Reviews as two tables: their distinct words, and the phrases that could be their headline."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from math import log, log1p, tanh
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from crowdvoice.core.text import ADJECTIVE, ADVERB, NOUN, PUNCTUATION, VERB
from crowdvoice.models.headline.negation import is_negation
from crowdvoice.models.headline.phrases import Cut, Phrase, opening_words, whole_phrases
from crowdvoice.models.headline.wording import Line, finish
from crowdvoice.models.rouge import Tokeniser
from crowdvoice.models.sentiment.lexicon import valence_of
from crowdvoice.models.state import Array

_WORD_COLUMNS = ["review", "word", "tag", "before", "after", "side", "size", "uses", "own"]
STRONG_VALENCE = 3.0


@dataclass(frozen=True)
class Tables:
    """A word is its ROUGE units: an English stem, or Chinese characters. `size` counts them.

    Attributes:
        words: each review's distinct words, as it first uses them.
        phrases: by `review`, each one's `line`, `phrase` and `size`.
        word_features, phrase_features: what needs no titles to know.
        holds: by phrase and word, the word's size where the phrase has it.
    """

    words: pd.DataFrame
    phrases: pd.DataFrame
    word_features: Array
    phrase_features: Array
    holds: sparse.csr_array

    @classmethod
    def of(cls, reviews: Sequence[Sequence[Line]], positives: Sequence[bool]) -> "Tables":
        words: list[list[Any]] = []
        phrases: list[tuple[Any, ...]] = []
        cells = []
        for review, (lines, is_positive) in enumerate(zip(reviews, positives, strict=True)):
            own = _distinct_words(review, lines, is_positive)
            numbers = {word: len(words) + at for at, word in enumerate(own)}
            words += own.values()
            for line, phrase, held, features in _phrases(lines, is_positive):
                cells += [(len(phrases), numbers[word], len(word)) for word in dict.fromkeys(held)]
                phrases.append((review, line, phrase, sum(map(len, held)), features))
        by_word = pd.DataFrame(words, columns=_WORD_COLUMNS)
        by_phrase = pd.DataFrame(phrases, columns=["review", "line", "phrase", "size", "own"])
        rows, columns, sizes = np.array(cells).reshape(-1, 3).T
        word_features = np.column_stack([by_word.pop("own").tolist(), np.log(by_word["uses"])])
        return cls(
            by_word,
            by_phrase,
            word_features,
            np.array(by_phrase.pop("own").tolist()),
            sparse.csr_array((sizes, (rows, columns)), shape=(len(phrases), len(words))),
        )

    def shares_in(self, titles: Sequence[str]) -> Array:
        """For each word, the share of its units that its review's title has."""
        held = [set(_tokeniser().tokenize(title)) for title in titles]
        pairs = zip(self.words["review"].tolist(), self.words["word"].tolist(), strict=True)
        found = [sum(unit in held[review] for unit in word.split()) for review, word in pairs]
        return np.asarray(found / self.words["size"].to_numpy())

    def overlaps_with(self, titles: Sequence[str]) -> Array:
        """For each phrase, its ROUGE-1 F1 against its review's title."""
        wanted = [Counter(_tokeniser().tokenize(title)) for title in titles]
        scores = []
        for review, line, phrase, size in self.phrases.itertuples(index=False):
            units = Counter(unit for word in _words_in(line, phrase) for unit in word)
            scores.append(2 * (units & wanted[review]).total() / (size + wanted[review].total()))
        return np.array(scores)


def quote(line: Line, phrase: Phrase) -> str:
    return finish(line.quote(phrase.first, phrase.end))


def has_words(lines: Sequence[Line]) -> bool:
    return any(_words_in(line, opening_words(line)) for line in lines)


def _distinct_words(
    review: int, lines: Sequence[Line], is_positive: bool
) -> dict[tuple[str, ...], list[Any]]:
    words: dict[tuple[str, ...], list[Any]] = {}
    length, place = sum(len(line.tokens) for line in lines), 0
    for number, line in enumerate(lines):
        around = ["^", *line.tokens, "$"]
        for at, (token, tag) in enumerate(zip(line.tokens, line.tags, strict=True)):
            if (units := _units(token)) in words:
                words[units][_WORD_COLUMNS.index("uses")] += 1
            elif units:
                valence = valence_of(token) * (1 if is_positive else -1)
                features = (
                    *map(log1p, (place + at, number, at, len(line.tokens), length)),
                    (place + at) / length,
                    is_positive,
                    valence,
                    abs(valence),
                    is_negation(token),
                    at > 0 and line.quote(at, at + 1)[:1].isupper(),
                    *(tag == each for each in (NOUN, VERB, ADJECTIVE, ADVERB)),
                )
                names = " ".join(units), tag, around[at], around[at + 2], "-+"[is_positive]
                words[units] = [review, *names, len(units), 1, features]
        place += len(line.tokens)
    return words


def _phrases(
    lines: Sequence[Line], is_positive: bool
) -> Iterator[tuple[Line, Phrase, list[tuple[str, ...]], tuple[float, ...]]]:
    found = [(at, phrase) for at, line in enumerate(lines) for phrase in whole_phrases(line)]
    found = [(at, phrase) for at, phrase in found if _words_in(lines[at], phrase)]
    length = sum(len(line.tokens) for line in lines)
    for number, phrase in found or enumerate(map(opening_words, lines)):
        line = lines[number]
        if not (words := _words_in(line, phrase)):
            continue
        tokens, tags = (each[phrase.first : phrase.end] for each in (line.tokens, line.tags))
        size, valence = sum(map(len, words)), sum(map(valence_of, tokens))
        features = (
            size,
            log(size),
            *map(log1p, (number, phrase.first, len(line.tokens), length)),
            number == len(lines) - 1,
            *(phrase.opening == cut for cut in (Cut.SENTENCE, Cut.CLAUSE)),
            *(phrase.closing == cut for cut in (Cut.SENTENCE, Cut.CLAUSE)),
            is_positive,
            tanh(valence / STRONG_VALENCE) * (1 if is_positive else -1),
            any(map(is_negation, tokens)) * (1 if is_positive else -1),
            ADJECTIVE in tags,
            PUNCTUATION in tags,
        )
        yield line, phrase, words, features


def _words_in(line: Line, phrase: Phrase) -> list[tuple[str, ...]]:
    return list(filter(None, map(_units, line.tokens[phrase.first : phrase.end])))


@lru_cache(maxsize=200_000)
def _units(token: str) -> tuple[str, ...]:
    return tuple(_tokeniser().tokenize(token))


_tokeniser = cache(Tokeniser)
