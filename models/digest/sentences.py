"""The sentences of many reviews, as columns, so that a rule is applied to all of them at once."""

from bisect import bisect_right
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import numpy as np
import pandas as pd

from crowdvoice.core.language import has_han
from crowdvoice.core.memo import remembered
from crowdvoice.core.ragged import owners, ranges
from crowdvoice.core.text import PUNCTUATION, count_words, has_unspaced, normalise
from crowdvoice.models.nlp.terms import is_content, stem
from crowdvoice.models.nlp.tokens import Tokens
from crowdvoice.models.state import Array


@dataclass(frozen=True)
class Quote:
    """A sentence of a review, with its content words."""

    review_id: str
    start: int
    text: str
    terms: list[str]

    @property
    def end(self) -> int:
        return self.start + len(self.text)


class Sentences:
    """In `tokens` each sentence is a review. `is_content` is by token, the rest by sentence."""

    def __init__(self, reviews: pd.DataFrame) -> None:
        tokens = Tokens.of(reviews)
        self.review = owners(tokens.review_edges)
        self.position = np.arange(len(self.review)) - tokens.review_edges[self.review]
        self.tokens = replace(tokens, review_edges=np.arange(len(self.review) + 1))
        self.is_content = is_content(self.tokens)
        self.texts = tokens.sentence_texts(reviews["text"].tolist())
        self.is_chinese = np.fromiter(map(has_han, self.texts), bool)
        self.words = self.total(~self.tokens.tagged(PUNCTUATION))
        # That is `count_words` for Chinese, with no need to cut it again.
        is_cut = self.is_chinese & ~np.fromiter(map(has_unspaced, self.texts), bool)
        self.words[~is_cut] = list(map(count_words, compress(self.texts, ~is_cut)))
        self._review_ids = reviews["review_id"].array

    @cached_property
    def stems(self) -> list[str]:
        """Sorted, so that any two are in the same order whatever other reviews there are."""
        return sorted(set(map(stem, self.tokens.words)))

    @cached_property
    def stem_numbers(self) -> dict[str, int]:
        return {each: number for number, each in enumerate(self.stems)}

    @cached_property
    def stem(self) -> Array:
        """For each token, its place in `stems`."""
        numbers = self.stem_numbers
        return self.tokens.values(lambda word: numbers[stem(word)], np.int32)

    def as_spans(self) -> pd.DataFrame:
        places = {"start": self.tokens.starts, "end": self.tokens.ends}
        return pd.DataFrame(
            {"review_id": self._review_ids.take(self.review), "field": "text", **places}
        )

    def total(self, of_tokens: Array) -> Array:
        return np.add.reduceat(of_tokens, self.tokens.sentence_edges[:-1])

    def any(self, of_tokens: Array) -> Array:
        return np.logical_or.reduceat(of_tokens, self.tokens.sentence_edges[:-1])

    def tokens_in(self, rows: Array) -> tuple[Array, Array]:
        """The numbers of these sentences' tokens, and for each its sentence's place in `rows`."""
        firsts, ends = self.tokens.sentence_edges[rows], self.tokens.sentence_edges[rows + 1]
        return ranges(firsts, ends), np.repeat(np.arange(len(rows)), ends - firsts)

    def quote(self, row: int) -> Quote:
        own = slice(*self.tokens.sentence_edges[row : row + 2].tolist())
        terms = self.tokens.word[own][self.is_content[own]].tolist()
        return Quote(
            self._review_ids[self.review[row]],
            int(self.tokens.starts[row]),
            self.texts[row],
            [self.tokens.words[word] for word in terms],
        )

    def find_repeats(self, group: Array) -> Array:
        """Those that say what an earlier one of their group does, once both are normalised."""
        letters = self.total(self.tokens.values(_letter_sum, np.uint64))
        # Normalising is slow, and only sentences with the same letters can come out the same.
        suspects = pd.DataFrame({"group": group, "letters": letters})
        suspects = suspects[suspects.duplicated(keep=False)]
        said = [normalise(self.texts[row]) for row in suspects.index.tolist()]
        repeats = np.zeros(len(group), bool)
        repeats[suspects.index] = suspects.assign(said=said).duplicated()
        return repeats

    def shorten(self, row: int, words: int) -> None:
        """Cut a sentence's text to its first words. It keeps all its tokens."""
        whole = self.texts[row]
        lengths = range(1, len(whole) + 1)
        length = bisect_right(lengths, words, key=lambda length: count_words(whole[:length]))
        self.texts[row] = text = whole[: max(length, 1)].rstrip()
        self.words[row], self.is_chinese[row] = count_words(text), has_han(text)


@remembered
def _letter_sum(word: str) -> int:
    """Of cubes, so that few other letters add up to the same."""
    return sum(ord(each) ** 3 for each in word.casefold() if each.isalnum()) % 2**64
