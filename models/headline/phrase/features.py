"""Reviews as two tables: their distinct words, and the phrases that could be their headline."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from crowdvoice.core.ids import numbered
from crowdvoice.core.memo import remembered
from crowdvoice.core.ragged import edges_of, owners, ranges
from crowdvoice.core.text import ADJECTIVE, ADVERB, NOUN, TAGS, VERB
from crowdvoice.models.nlp.lexicon import word_valences
from crowdvoice.models.nlp.lines import Lines
from crowdvoice.models.nlp.negation import is_negation
from crowdvoice.models.nlp.phrases import Cut, Spans, opening_words, whole_spans
from crowdvoice.models.nlp.rouge import tokenise
from crowdvoice.models.state import Array

STRONG_VALENCE = 3.0
_SIDES, _TAGS = pd.CategoricalDtype(["-", "+"]), pd.CategoricalDtype(list(TAGS))


@dataclass(frozen=True)
class FeatureTables:
    """A word is its ROUGE units: an English stem, or Chinese characters. `size` counts them.

    Attributes:
        words: each review's distinct words, as it first uses them.
        phrases: each one's `review` and `size`. `spans` has their tokens.
        word_features, phrase_features: what needs no titles to know, as columns.
        uses: by phrase and word, how often the phrase has the word.
    """

    words: pd.DataFrame
    phrases: pd.DataFrame
    spans: Spans
    word_features: list[Array]
    phrase_features: list[Array]
    uses: sparse.csr_array

    @classmethod
    def of(cls, lines: Lines, positives: Array) -> "FeatureTables":
        tokens = lines.tokens
        name, names = _named(map(_name, tokens.words))
        name, sizes = name[tokens.word], tokens.values(_size, np.int64)
        is_word = sizes > 0
        # Rows come in the order of first use, which no other review can change.
        rows, _ = pd.factorize((tokens.review * np.int64(len(tokens.words)) + name)[is_word])
        firsts = np.flatnonzero(is_word)[np.diff(np.maximum.accumulate(rows), prepend=-1) > 0]
        words = _contexts(lines, firsts, positives).assign(
            word=_column(name[firsts], names), size=sizes[firsts]
        )
        spans = _candidates(lines, is_word)
        phrases = {"review": tokens.review[spans.first], "size": spans.count(sizes)}
        words_before = edges_of(is_word)
        held = rows[ranges(words_before[spans.first], words_before[spans.end])]
        uses = sparse.csr_array(
            (np.ones(len(held)), held, edges_of(spans.count(is_word))),
            shape=(len(spans.first), len(firsts)),
        )
        uses.sum_duplicates()
        signs = np.where(positives, 1, -1)[tokens.review]
        values = word_valences(tokens)[tokens.word], tokens.values(is_negation, bool), signs
        return cls(
            words,
            pd.DataFrame(phrases),
            spans,
            [*_word_features(lines, firsts, *values), np.log(np.bincount(rows))],
            [phrases["size"], np.log(phrases["size"]), *_phrase_features(lines, spans, *values)],
            uses,
        )

    def shares_in(self, titles: Sequence[str]) -> Array:
        """For each word, the share of its units that its review's title has."""
        units, wanted = self._shared_units(titles)
        shares: Array = units @ np.ones(len(wanted)) / self.words["size"].to_numpy()
        return shares

    def overlaps_with(self, titles: Sequence[str]) -> Array:
        """For each phrase, its ROUGE-1 F1 against its review's title."""
        units, wanted = self._shared_units(titles)
        found = self.uses @ units
        found.data = np.minimum(found.data, wanted[found.indices])
        lengths = np.array([len(tokenise(title)) for title in titles])[self.phrases["review"]]
        overlaps: Array = 2 * found.sum(axis=1) / (self.phrases["size"].to_numpy() + lengths)
        return overlaps

    def _shared_units(self, titles: Sequence[str]) -> tuple[sparse.csr_array, Array]:
        """How often each word has each unit of its review's title, and how often the title does."""
        wanted = Counter((at, unit) for at, title in enumerate(titles) for unit in tokenise(title))
        columns = {key: at for at, key in enumerate(wanted)}
        words = zip(self.words["review"].tolist(), self.words["word"].tolist(), strict=True)
        found = np.array([columns.get((at, x), -1) for at, word in words for x in word.split()])
        rows, is_shared = owners(edges_of(self.words["size"].to_numpy())), found >= 0
        cells = np.ones(is_shared.sum()), (rows[is_shared], found[is_shared])
        shape = len(self.words), len(columns)
        return sparse.csr_array(cells, shape=shape), np.array(list(wanted.values()))


def sided_words(words: Sequence[str]) -> pd.DataFrame:
    """Two rows for each: as a negative review's `word`, and then as a positive one's."""
    name, names = _named(map(_name, words))
    sides = _column(np.tile([0, 1], len(words)), _SIDES)
    return pd.DataFrame({"word": _column(name.repeat(2), names), "side": sides})


def _candidates(lines: Lines, is_word: Array) -> Spans:
    """A review's whole phrases or, if it has none, the openings of its lines."""
    whole = whole_spans(lines)
    is_bare = ~np.isin(lines.review, lines.tokens.review[whole.first], kind="table")
    spans = whole + opening_words(lines)[is_bare]
    return spans[spans.count(is_word) > 0]


def _contexts(lines: Lines, at: Array, positives: Array) -> pd.DataFrame:
    tokens, review = lines.tokens, lines.tokens.review[at]
    number, names = _named([*tokens.words, "^", "$"])
    word, (start, end) = number[tokens.word], number[-2:]
    before = np.where(tokens.opens_sentence, start, np.roll(word, 1))
    after = np.where(lines.closes, end, np.roll(word, -1))
    columns = {
        "review": review,
        "tag": _column(tokens.tag[at], _TAGS),
        "before": _column(before[at], names),
        "after": _column(after[at], names),
        "side": _column(positives[review].astype(np.int8), _SIDES),
    }
    return pd.DataFrame(columns, copy=False)


def _word_features(
    lines: Lines, at: Array, valences: Array, negates: Array, signs: Array
) -> list[Array]:
    tokens, valence = lines.tokens, valences[at] * signs[at]
    place = at - tokens.sentence_edges[tokens.review_edges][tokens.review[at]]
    number, place_in_line, line_length, length = _position(lines, at)
    return [
        *map(np.log1p, (place, number, place_in_line, line_length, length)),
        place / length,
        signs[at] > 0,
        valence,
        abs(valence),
        negates[at],
        (place_in_line > 0) & np.strings.isupper(lines.characters[lines.starts[at]]),
        *(tokens.tagged(each)[at] for each in (NOUN, VERB, ADJECTIVE, ADVERB)),
    ]


def _phrase_features(
    lines: Lines, spans: Spans, valences: Array, negates: Array, signs: Array
) -> list[Array]:
    tokens, sign = lines.tokens, signs[spans.first]
    # Not a running sum, whose rounding would depend on the other reviews.
    valence = np.bincount(
        owners(edges_of(spans.end - spans.first)), valences[ranges(spans.first, spans.end)]
    )
    return [
        *map(np.log1p, _position(lines, spans.first)),
        np.roll(lines.number == 0, -1)[tokens.sentence[spans.first]],
        *(spans.opening == cut for cut in (Cut.SENTENCE, Cut.CLAUSE)),
        *(spans.closing == cut for cut in (Cut.SENTENCE, Cut.CLAUSE)),
        sign > 0,
        np.tanh(valence / STRONG_VALENCE) * sign,
        (spans.count(negates) > 0) * sign,
        spans.count(tokens.tagged(ADJECTIVE)) > 0,
        spans.count(~lines.is_word) > 0,
    ]


def _position(lines: Lines, at: Array) -> tuple[Array, Array, Array, Array]:
    """For these tokens: the line's number, the place in it, its length and the review's."""
    tokens, line = lines.tokens, lines.tokens.sentence[at]
    lengths = np.diff(tokens.sentence_edges[tokens.review_edges])[tokens.review[at]]
    return lines.number[line], lines.place[at], np.diff(tokens.sentence_edges)[line], lengths


def _named(names: Iterable[str]) -> tuple[Array, pd.CategoricalDtype]:
    """Each name's number, and the distinct ones."""
    numbers, known = numbered(names)
    # As objects, the strings keep their hashes for the next look-up.
    return numbers.astype(np.int32), pd.CategoricalDtype(pd.Index(list(known), dtype=object))


def _column(numbers: Array, names: "pd.CategoricalDtype[Any]") -> "pd.Categorical[Any]":
    return pd.Categorical.from_codes(numbers, dtype=names, validate=False)


@remembered
def _name(token: str) -> str:
    return " ".join(tokenise(token))


@remembered
def _size(token: str) -> int:
    return len(_name(token).split())
