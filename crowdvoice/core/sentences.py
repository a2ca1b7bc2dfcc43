"""The `sentences` of many texts at once. It gives what `analyse` gives for each, but sooner."""

from collections.abc import Sequence
from itertools import chain, compress
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from crowdvoice.core.ids import numbered
from crowdvoice.core.language import has_han
from crowdvoice.core.ragged import Array, edges_of
from crowdvoice.core.text import (
    BLANK,
    SENTENCES_TYPE,
    TAG_NUMBERS,
    clean,
    cut_cleaned,
    english_tag,
    make_sentence,
    segments,
)

_SPACE, _MARK, _JOINER, _LETTER = range(4)
# In UTF-8, a byte from 0x80 on is part of a longer character, and one from 0xC0 on starts it.
_WIDE, _LEADING = 0x80, 0xC0


class FlatTokens(NamedTuple):
    """Those of some sentences, end to end.

    Attributes:
        words: the distinct tokens.
        word, tag: for each token, its place in `words` and in `TAGS`.
        edges: sentence n has the tokens from edge n up to edge n + 1.
    """

    words: list[str]
    word: Array
    tag: Array
    edges: Array

    @classmethod
    def of(cls, sentences: pa.StructArray) -> "FlatTokens":
        text, tags = (_bytes_of(sentences.field(x)) for x in ("joined_tokens", "tag_numbers"))
        starts = np.flatnonzero(np.append(True, text == ord(" ")))
        sizes = pc.binary_length(sentences.field("tag_numbers")).to_numpy()
        return cls(*_words_at(text, starts), tags.view(np.int8), edges_of(sizes))

    def as_sentences(self, starts: Array, ends: Array) -> pa.StructArray:
        spelled = pa.array([f"{word} " for word in self.words], pa.string()).take(self.word)
        _, offsets, text = spelled.buffers()
        joined = _cut_at(text, np.frombuffer(offsets, np.int32)[self.edges], pa.string())
        tags = _cut_at(self.tag, self.edges, pa.binary())
        places = (np.asarray(each, np.int32) for each in (starts, ends))
        fields = list(SENTENCES_TYPE.value_type)
        return pa.StructArray.from_arrays([*places, joined, tags], fields=fields)


def analyse_all(texts: Sequence[str], languages: Sequence[str]) -> pa.Array:
    by_text = list(map(segments, texts, languages))
    pieces = list(chain.from_iterable(by_text))
    edges, before = edges_of(list(map(len, by_text))), edges_of(list(map(len, pieces)))
    bare = [each.strip(BLANK) for each in pieces]
    starts = before[:-1] - np.repeat(before[edges[:-1]], np.diff(edges))
    starts += np.fromiter(map(str.find, pieces, bare), np.int32)
    ends = starts + np.fromiter(map(len, bare), np.int32)
    tokens = cut_all(list(map(clean, bare)))
    sentences, has_tokens = tokens.as_sentences(starts, ends), np.diff(tokens.edges) > 0
    kept = sentences if has_tokens.all() else sentences.filter(has_tokens)
    return pa.ListArray.from_arrays(edges_of(has_tokens)[edges], kept)


def cut_all(sentences: list[str]) -> FlatTokens:
    """The tokens and the tags that `cut_cleaned` gives for each."""
    is_chinese = np.fromiter(map(has_han, sentences), bool)
    spaced = _cut_spaced(list(compress(sentences, (~is_chinese).tolist())))
    if not is_chinese.any():
        return spaced
    zeros = np.zeros(len(spaced.edges) - 1)
    chinese = [make_sentence(0, 0, *cut_cleaned(x)) for x in compress(sentences, is_chinese)]
    both = spaced.as_sentences(zeros, zeros), pa.array(chinese, SENTENCES_TYPE.value_type)
    places = np.argsort(is_chinese, kind="stable").argsort()
    return FlatTokens.of(pa.concat_arrays(both).take(places))


def _cut_spaced(sentences: list[str]) -> FlatTokens:
    lowered = [f"{each.lower()} ".encode() for each in sentences]
    text = b"".join(lowered)
    starts = _token_starts(text)
    padded, word = _words_at(text, np.append(starts, len(text)))
    # A word is there once for each run of spaces that follows it.
    own, words = numbered(padded)
    tags = np.fromiter(map(TAG_NUMBERS.__getitem__, map(english_tag, padded)), np.int8)
    edges = np.searchsorted(starts, edges_of(list(map(len, lowered))))
    return FlatTokens(list(words), own.take(word), tags.take(word), edges)


def _words_at(text: bytes | Array, edges: Array) -> tuple[list[str], Array]:
    """Each token is taken with the spaces after it, which then come off the distinct ones."""
    distinct = _cut_at(text, edges, pa.string()).dictionary_encode()
    words = list(map(str.rstrip, distinct.dictionary.to_numpy(zero_copy_only=False)))
    return words, distinct.indices.to_numpy().astype(np.intp)


def _cut_at(content: bytes | Array | pa.Buffer, edges: Array, kind: pa.DataType) -> pa.Array:
    buffers = map(pa.py_buffer, (edges.astype(np.int32), content))
    return pa.Array.from_buffers(kind, len(edges) - 1, [None, *buffers])


def _bytes_of(strings: pa.Array) -> Array:
    """Of all of them, end to end."""
    whole = pa.ListArray.from_arrays([0, len(strings)], strings.cast(pa.binary()))
    return np.frombuffer(pc.binary_join(whole, b"")[0].as_buffer(), np.uint8)


def _token_starts(text: bytes) -> NDArray[np.intp]:
    """A token is a run of letters, which single joiners may link, or else one mark."""
    codes = np.frombuffer(text, np.uint8)
    kinds = np.frombuffer(bytearray(text.translate(_ASCII_KINDS)), np.uint8)
    wide = np.flatnonzero(codes >= _WIDE)
    is_leading = codes[wide] >= _LEADING
    points = np.frombuffer(codes[wide].tobytes().decode().encode("utf-32-le"), "U1")
    kinds[wide] = _kinds(points)[is_leading.cumsum() - 1]
    in_word = kinds == _LETTER
    in_word[1:-1] |= (kinds[1:-1] == _JOINER) & in_word[:-2] & in_word[2:]
    is_start = kinds != _SPACE
    is_start[1:] &= ~(in_word[1:] & in_word[:-1])
    is_start[wide[~is_leading]] = False
    return np.flatnonzero(is_start)


def _kinds(characters: NDArray[np.str_]) -> NDArray[np.uint8]:
    is_letter = np.strings.isalnum(characters) | (characters == "_")
    is_joiner = (characters == "'") | (characters == "-")
    tests = [is_letter, is_joiner, np.strings.isspace(characters)]
    return np.select(tests, [_LETTER, _JOINER, _SPACE], _MARK).astype(np.uint8)


_ASCII_KINDS = _kinds(np.arange(256, dtype=np.uint32).view("U1")).tobytes()
