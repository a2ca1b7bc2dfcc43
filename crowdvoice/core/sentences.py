"""The `sentences` of many texts at once. It gives what `analyse` gives for each, but sooner."""

from collections.abc import Sequence
from itertools import chain, compress

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from crowdvoice.core.language import has_han
from crowdvoice.core.text import BLANK, SENTENCES_TYPE, clean, cut_cleaned, english_tag, segments

_SPACE, _MARK, _JOINER, _LETTER = range(4)
# In UTF-8, a byte from 0x80 on is part of a longer character, and one from 0xC0 on starts it.
_WIDE, _LEADING = 0x80, 0xC0


def analyse_all(texts: Sequence[str], languages: Sequence[str]) -> pa.Array:
    by_text = list(map(segments, texts, languages))
    pieces = list(chain.from_iterable(by_text))
    edges, before = _edges(list(map(len, by_text))), _edges(list(map(len, pieces)))
    bare = [each.strip(BLANK) for each in pieces]
    starts = before[:-1] - np.repeat(before[edges[:-1]], np.diff(edges))
    starts += np.fromiter(map(str.find, pieces, bare), np.int32)
    ends = starts + np.fromiter(map(len, bare), np.int32)
    tokens, tags = cut_all(list(map(clean, bare)))
    fields = list(SENTENCES_TYPE.value_type)
    sentences = pa.StructArray.from_arrays([starts, ends, tokens, tags], fields=fields)
    has_tokens = np.diff(tokens.offsets) > 0
    kept = sentences if has_tokens.all() else sentences.filter(has_tokens)
    return pa.ListArray.from_arrays(_edges(has_tokens)[edges], kept)


def cut_all(sentences: list[str]) -> list[pa.Array]:
    """The tokens and the tags that `cut_cleaned` gives for each."""
    is_chinese = np.fromiter(map(has_han, sentences), bool)
    spaced = _cut_spaced(list(compress(sentences, (~is_chinese).tolist())))
    if not is_chinese.any():
        return spaced
    chinese = zip(*map(cut_cleaned, compress(sentences, is_chinese.tolist())), strict=True)
    places = np.argsort(is_chinese, kind="stable").argsort()
    return [
        pa.concat_arrays([own, pa.array(other, own.type)]).take(places)
        for own, other in zip(spaced, chinese, strict=True)
    ]


def _cut_spaced(sentences: list[str]) -> list[pa.Array]:
    lowered = [f"{each.lower()} ".encode() for each in sentences]
    text = b"".join(lowered)
    starts = _token_starts(text)
    # Each token is taken with the spaces after it, which then come off the distinct ones.
    offsets = pa.py_buffer(np.append(starts, len(text)).astype(np.int32))
    padded = pa.StringArray.from_buffers(len(starts), offsets, pa.py_buffer(text))
    distinct = padded.dictionary_encode()
    words = list(map(str.rstrip, distinct.dictionary.to_pylist()))
    edges = np.searchsorted(starts, _edges(list(map(len, lowered))))
    return [
        pa.ListArray.from_arrays(edges, pa.array(each, pa.string()).take(distinct.indices))
        for each in (words, list(map(english_tag, words)))
    ]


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


def _edges(lengths: Sequence[int] | NDArray[np.bool_]) -> NDArray[np.int32]:
    return np.append(0, np.cumsum(lengths)).astype(np.int32)


_ASCII_KINDS = _kinds(np.arange(256, dtype=np.uint32).view("U1")).tobytes()
