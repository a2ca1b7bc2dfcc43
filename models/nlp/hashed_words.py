"""Words of any language as hashes, for the students that have no vocabulary."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse
from xxhash import xxh64_intdigest

from crowdvoice.core.language import HAN
from crowdvoice.models.nlp.ragged import Ragged
from crowdvoice.models.state import Array

UNSPACED = f"{HAN}\u3041-\u30ff"
EMOJI = "\u2600-\u27bf\u2b50\U0001f300-\U0001f3fa\U0001f400-\U0001faff"
# A word's opening stands in for its stem, in any language.
STEM_LETTERS = 5
MIXER = np.uint64(0x9E3779B97F4A7C15)


class HashedWords(NamedTuple):
    """The words of some texts, end to end. `owner` has each one's text's number."""

    texts: int
    owner: Array
    words: pa.DictionaryArray

    @classmethod
    def of(cls, texts: Sequence[str] | pa.Array) -> "HashedWords":
        # The patterns are slow, so they see each distinct stretch between spaces only once.
        stretches = pc.ascii_split_whitespace(pa.array(texts, pa.large_string()))
        distinct = pc.list_flatten(stretches).dictionary_encode()
        sizes, words = _words_of(distinct.dictionary)
        own = Ragged(words.indices.to_numpy(), sizes).take(distinct.indices.to_numpy())
        owner = np.repeat(pc.list_parent_indices(stretches).to_numpy(), own.sizes)
        return cls(len(texts), owner, pa.DictionaryArray.from_arrays(own.values, words.dictionary))

    def hashes(self, name: Callable[[str], str]) -> Array:
        """For each word, the hash of what `name` makes of it."""
        distinct = [xxh64_intdigest(name(x).encode()) for x in self.words.dictionary.to_pylist()]
        found: Array = np.array(distinct, np.uint64)[self.words.indices.to_numpy()]
        return found

    def earlier(self, hashes: Array, by: int) -> Array:
        """Those of the word `by` places before in the same text, or 0."""
        is_there = (np.roll(self.owner, by) == self.owner) & (np.arange(len(self.owner)) >= by)
        return np.where(is_there, np.roll(hashes, by), 0)

    def bags(self, grams: Sequence[Array], bits: int) -> sparse.csr_array:
        """A row for each text and a column for each bucket. Each of `grams` has a hash a word."""
        buckets, sizes = buckets_of(grams, bits), np.bincount(self.owner, minlength=self.texts)
        values = np.repeat(sizes[self.owner].astype(np.float32) ** -0.5, len(grams))
        edges = np.append(0, sizes.cumsum()) * len(grams)
        return sparse.csr_array((values, buckets.ravel(), edges), (self.texts, 2**bits))


def buckets_of(grams: Sequence[Array], bits: int) -> Array:
    """A row for each word."""
    return np.column_stack([(x * MIXER >> np.uint64(64 - bits)).astype(np.int32) for x in grams])


def _words_of(texts: pa.Array) -> tuple[Array, pa.DictionaryArray]:
    """How many each has, and all of them end to end."""
    spaced = pc.replace_substring_regex(pc.utf8_lower(texts), f"[{UNSPACED}{EMOJI}()]", r" \0 ")
    plain = pc.replace_substring(spaced, "’", "'")
    split = pc.split_pattern_regex(plain, rf"[^\pL\pN\pM'(){EMOJI}]+")
    tokens = pc.list_flatten(split)
    is_word = pc.not_equal(tokens, "")
    owner = pc.list_parent_indices(split).filter(is_word).to_numpy()
    return np.bincount(owner, minlength=len(texts)), tokens.filter(is_word).dictionary_encode()


def stem_of(word: str) -> str:
    return f"{word[:STEM_LETTERS]}-"
