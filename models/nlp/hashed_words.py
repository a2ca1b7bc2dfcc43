"""Words of any language as hashes, for the students that have no vocabulary."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse
from xxhash import xxh64_intdigest

from crowdvoice.core.language import HAN
from crowdvoice.core.ragged import Ragged, edges_of, owners
from crowdvoice.models.state import Array

UNSPACED = f"{HAN}\u3041-\u30ff"
EMOJI = "\u2600-\u27bf\u2b50\U0001f300-\U0001f3fa\U0001f400-\U0001faff"
# A word's opening stands in for its stem, in any language.
STEM_LETTERS = 5
MIXER = np.uint64(0x9E3779B97F4A7C15)


class HashedWords(NamedTuple):
    """The words of some texts, end to end.

    For each word, `owner` has its text's number and `word` its place among the `distinct` words.
    """

    texts: int
    owner: Array
    word: Array
    distinct: list[str]

    @classmethod
    def of(cls, texts: Sequence[str] | pa.Array) -> "HashedWords":
        # The patterns are slow, so they see each distinct stretch between spaces only once.
        stretches = pc.ascii_split_whitespace(pa.array(texts, pa.large_string()))
        distinct = pc.list_flatten(stretches).dictionary_encode()
        sizes, words = _words_of(distinct.dictionary)
        of_distinct = Ragged(words.indices.to_numpy().astype(np.intp), sizes)
        own = of_distinct.take(distinct.indices.to_numpy().astype(np.intp))
        owner = owners(own.edges[stretches.offsets.to_numpy()])
        return cls(len(texts), owner, own.values, words.dictionary.to_pylist())

    def hashes(self, name: Callable[[str], str]) -> Array:
        """For each word, the hash of what `name` makes of it."""
        found: Array = hashes_of(map(name, self.distinct))[self.word]
        return found

    def earlier(self, hashes: Array, by: int) -> Array:
        """Those of the word `by` places before in the same text, or 0."""
        found = np.zeros_like(hashes)
        np.multiply(hashes[:-by], self.owner[:-by] == self.owner[by:], out=found[by:])
        return found

    def bags(self, grams: Sequence[Array], bits: int) -> sparse.csr_array:
        """A row for each text and a column for each bucket. Each of `grams` has a hash a word."""
        buckets = np.column_stack([buckets_of(each, bits) for each in grams])
        sizes = np.bincount(self.owner, minlength=self.texts)
        values = np.repeat(sizes.clip(min=1).astype(np.float32) ** -0.5, sizes * len(grams))
        edges = edges_of(sizes) * len(grams)
        return sparse.csr_array((values, buckets.ravel(), edges), (self.texts, 2**bits))


def hashes_of(names: Iterable[str]) -> Array:
    return np.fromiter(map(xxh64_intdigest, map(str.encode, names)), np.uint64)


def buckets_of(hashes: Array, bits: int) -> Array:
    mixed: Array = hashes * MIXER
    mixed >>= np.uint64(64 - bits)
    return mixed.view(np.int64)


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
