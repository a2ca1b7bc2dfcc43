"""Splits a review into sentences and tagged tokens, and never changes the stored text."""

import html
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from math import ceil
from typing import Any, TypedDict

import numpy as np
import pyarrow as pa
import sentencex

from crowdvoice.core.language import has_han
from crowdvoice.core.memo import remembered

# Raise it when the same text would give other tokens. Saved models record it.
TOKENISER_VERSION = 1

# What exports write for "no value".
MISSING = ("na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "none", "\\n", "-", "--", "—", "无")

NOUN, VERB, ADJECTIVE, ADVERB, PUNCTUATION, OTHER = "NOUN", "VERB", "ADJ", "ADV", "PUNCT", "X"
TAGS = (NOUN, VERB, ADJECTIVE, ADVERB, PUNCTUATION, OTHER)
TAG_NUMBERS = {tag: number for number, tag in enumerate(TAGS)}
_PENN_TAGS = {"NN": NOUN, "VB": VERB, "JJ": ADJECTIVE, "RB": ADVERB}
# By jieba's first letter. Idioms (i, l) and state words (z, b) describe, as adjectives do; a Latin
# word (eng) in a Chinese review is nearly always a name.
_JIEBA_TAGS = {"n": NOUN, "j": NOUN, "v": VERB, "d": ADVERB, **dict.fromkeys("ailzb", ADJECTIVE)}

_TAG = r"</?(?:br|p|div|span|a|b|i|u|em|strong|ul|ol|li)(?:\s[^<>]{0,300})?/?>"
MARKUP = re.compile(_TAG + r"|https?://[!-~]+", re.IGNORECASE)
# A line that goes on in lower case was only wrapped.
_PARAGRAPH_BREAK = re.compile(r"((?i:<br\s*/?>|</?p>)|\n(?![a-z]))")
_TOKEN = re.compile(r"\w+(?:['-]\w+)*|[^\w\s]")
_WORD = re.compile(r"[^\W_]+")
_ONLY_WORDS = bytes(ord(x.lower() if x.isalnum() else " ") for x in map(chr, range(128))) * 2
# Kana, Thai, Lao, Burmese and Khmer, which nothing here can cut into words.
_UNSPACED = re.compile("[\u3041-\u30ff\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]+")
LETTERS_A_WORD = 4
BLANK = " \t\r\n\u00a0\u3000\ufeff\u200b"


class Sentence(TypedDict):
    """Lists of strings would take several times as long to store, to sort and to number.

    Attributes:
        start, end: code-point offsets into the stored text.
        joined_tokens: in lower case, each with a space after it. No token holds one.
        tag_numbers: a byte for each token, which is its tag's place in `TAGS`.
    """

    start: int
    end: int
    joined_tokens: str
    tag_numbers: bytes


SENTENCES_TYPE = pa.list_(
    pa.struct(
        [
            ("start", pa.int32()),
            ("end", pa.int32()),
            ("joined_tokens", pa.string()),
            ("tag_numbers", pa.binary()),
        ]
    )
)


def make_sentence(start: int, end: int, tokens: Iterable[str], tags: Iterable[str]) -> Sentence:
    joined, numbers = " ".join([*tokens, ""]), bytes(map(TAG_NUMBERS.__getitem__, tags))
    return Sentence(start=start, end=end, joined_tokens=joined, tag_numbers=numbers)


def tokens_in(sentence: Sentence) -> list[str]:
    return sentence["joined_tokens"].split(" ")[:-1]


def tagged_tokens(sentence: Sentence) -> Iterator[tuple[str, str]]:
    return zip(tokens_in(sentence), map(TAGS.__getitem__, sentence["tag_numbers"]), strict=True)


def analyse(text: str, language: str) -> list[Sentence]:
    sentences: list[Sentence] = []
    for start, end in sentence_spans(text, language):
        tokens, tags = tokens_and_tags(text[start:end])
        if tokens:
            sentences.append(make_sentence(start, end, tokens, tags))
    return sentences


def sentence_spans(text: str, language: str) -> Iterator[tuple[int, int]]:
    """Each sentence's start and end, without the space around it."""
    offset = 0
    for segment in segments(text, language):
        if bare := segment.strip(BLANK):
            start = offset + segment.find(bare)
            yield start, start + len(bare)
        offset += len(segment)


def segments(text: str, language: str) -> list[str]:
    """The whole text in pieces: its sentences with their spaces, and a blank for each break."""
    if "<" not in text and "\n" not in text:
        return list(sentencex.segment(language, text))
    found: list[str] = []
    for at, part in enumerate(_PARAGRAPH_BREAK.split(text)):
        found += [" " * len(part)] if at % 2 else sentencex.segment(language, part)
    return found


def split_words(text: str) -> list[str]:
    """Its tokens, less the punctuation."""
    cleaned = clean(text)
    # The tagger is not needed for that, and takes seconds to load.
    tokens = cut_cleaned(cleaned)[0] if has_han(cleaned) else _spaced_tokens(cleaned)
    return list(filter(_WORD.search, tokens))


def tokens_and_tags(sentence: str) -> tuple[list[str], list[str]]:
    return cut_cleaned(clean(sentence))


def cut_cleaned(cleaned: str) -> tuple[list[str], list[str]]:
    if not has_han(cleaned):
        tokens = _spaced_tokens(cleaned)
        return tokens, list(map(english_tag, tokens))
    import rjieba

    found = [(token.lower(), tag) for token, tag in rjieba.tag(cleaned) if not token.isspace()]
    return [token for token, _ in found], [_chinese_tag(*each) for each in found]


def is_chinese_place(word: str) -> bool:
    import rjieba

    return [tag for _, tag in rjieba.tag(word)] == ["ns"]


def clean(text: str) -> str:
    """The text without HTML tags, entities, links, full-width forms and curly apostrophes."""
    if text.isascii() and "<" not in text and "&" not in text and "://" not in text:
        return text
    plain = html.unescape(MARKUP.sub(" ", text) if has_markup(text) else text)
    return unicodedata.normalize("NFKC", plain.replace("’", "'").replace("\ufeff", ""))


def has_markup(text: str) -> bool:
    # The pattern takes a hundred times as long as the two tests before it.
    return ("<" in text or "://" in text) and MARKUP.search(text) is not None


def normalise(text: str) -> str:
    """What two copies of a text share, whatever their case, spacing and punctuation."""
    cleaned = clean(text)
    # The table gives the same words as the pattern, in a quarter of the time.
    if cleaned.isascii() and (words := cleaned.encode().translate(_ONLY_WORDS).decode().split()):
        return " ".join(words)
    return " ".join(_WORD.findall(cleaned.casefold()) or cleaned.casefold().split())


def normalise_all(texts: Sequence[str]) -> list[str]:
    """What `normalise` gives for each, but sooner."""
    plain = [each if each.isascii() else "" for each in map(clean, texts)]
    joined = bytearray(" ".join([*plain, ""]).encode().translate(_ONLY_WORDS))
    codes = np.frombuffer(joined, np.uint8)
    is_kept = codes != ord(" ")
    # Of each run of spaces, only the one just after a word stays.
    is_kept[1:] |= is_kept[:-1].copy()
    ends = np.cumsum(np.fromiter(map(len, plain), np.int64) + 1) - 1
    codes[ends], is_kept[ends] = ord("\n"), True
    found = codes[is_kept].tobytes().decode().splitlines()
    return [words.rstrip() or normalise(text) for words, text in zip(found, texts, strict=True)]


def count_words(text: str) -> int:
    """Words between spaces; in Chinese, words as jieba cuts them. Kana and Thai go by length."""
    by_length = 0
    if has_unspaced(text):
        by_length = sum(ceil(len(run) / LETTERS_A_WORD) for run in _UNSPACED.findall(text))
        text = _UNSPACED.sub(" ", text)
    return by_length + len(split_words(text) if has_han(text) else text.split())


def has_unspaced(text: str) -> bool:
    return not text.isascii() and _UNSPACED.search(text) is not None


def _spaced_tokens(cleaned: str) -> list[str]:
    # Lower case, or the tagger takes a shouted "GREAT" for a name.
    return _TOKEN.findall(cleaned.lower())


def _chinese_tag(token: str, tag: str) -> str:
    if not _WORD.search(token):
        return PUNCTUATION
    return NOUN if tag == "eng" else _JIEBA_TAGS.get(tag[0], OTHER)


@remembered
def english_tag(token: str) -> str:
    """The tagger looks at no neighbour."""
    [(_, tag)] = _english_parser().find_tags([token])
    return _PENN_TAGS.get(tag[:2], OTHER) if _WORD.search(token) else PUNCTUATION


@cache
def _english_parser() -> Any:
    # Importing textblob imports NLTK, which takes seconds.
    from textblob.en import parser

    return parser
