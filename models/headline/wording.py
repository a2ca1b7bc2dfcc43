"""A review's words as it spells them, and how words become a headline."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from crowdvoice.core.language import HAN
from crowdvoice.core.text import PUNCTUATION, Sentence, clean
from crowdvoice.models.training.batching import both_ends

MAX_WORDS = 12
# Of a long review, only this many sentences are read, and of each only so many tokens.
MAX_SENTENCES, MAX_TOKENS = 16, 80
# A "word" may be a whole text in a script that has no spaces.
MAX_CHARACTERS = 120

_SPACE_BY_HAN = re.compile(f" (?=[{HAN}])|(?<=[{HAN}]) ")
_PAUSE_IN_HAN = re.compile(f"(?<=[{HAN}])(?: ?, ?| (?=[{HAN}]))|, ?(?=[{HAN}])")


class Line(NamedTuple):
    """A sentence without markup, and where each of its tokens starts there."""

    text: str
    tokens: list[str]
    tags: list[str]
    starts: list[int]

    def quote(self, first: int, end: int) -> str:
        return self.text[self.starts[first] : self.end_of(end - 1)]

    def end_of(self, at: int) -> int:
        return self.starts[at] + len(self.tokens[at])


def lines_of(reviews: pd.DataFrame) -> list[list[Line]]:
    return [
        [line_of(text, sentence) for sentence in both_ends(list(sentences), MAX_SENTENCES)]
        for text, sentences in zip(reviews["text"], reviews["sentences"], strict=True)
    ]


def finish(phrase: str) -> str:
    """On one line, with a capital, and with Chinese commas where it is Chinese."""
    spaced = " ".join(phrase.split())
    tidy = (spaced if spaced.isascii() else _PAUSE_IN_HAN.sub("，", spaced))[:MAX_CHARACTERS]
    return tidy[0].upper() + tidy[1:] if tidy.partition(" ")[0].islower() else tidy


def join_words(words: Sequence[str], lines: Sequence[Line]) -> str:
    """Lower-case words as a headline. A name keeps the capitals that the review gives it."""
    spellings = {
        line.tokens[at]: line.quote(at, at + 1)
        for line in lines
        for at in range(1, len(line.tokens))
        if line.tags[at - 1] != PUNCTUATION
    }
    spelled = (spellings.get(word, "I" if word == "i" else word) for word in words)
    return finish(_SPACE_BY_HAN.sub("", " ".join(spelled)))


def line_of(text: str, sentence: Sentence) -> Line:
    cleaned = clean(text[sentence["start"] : sentence["end"]])
    lowered, tokens = cleaned.lower(), list(sentence["tokens"][:MAX_TOKENS])
    starts, end = [], 0
    for token in tokens:
        starts.append(max(lowered.find(token, end), end))
        end = starts[-1] + len(token)
    return Line(as_shown(cleaned), tokens, list(sentence["tags"][:MAX_TOKENS]), starts)


def as_shown(cleaned: str) -> str:
    """A few letters, such as İ, grow in lower case, and would shift every place."""
    return cleaned if len(cleaned) == len(lowered := cleaned.lower()) else lowered
