"""The clauses of a comment that give an opinion and can stand without it."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import pandas as pd

from crowdvoice.core.language import has_han
from crowdvoice.core.text import ADJECTIVE, ADVERB, PUNCTUATION, VERB
from crowdvoice.models.nlp.function_words import CONTRASTS, SUPPOSING
from crowdvoice.models.nlp.lexicon import is_polar, token_scores
from crowdvoice.models.nlp.lines import Line, Lines
from crowdvoice.models.nlp.negation import is_negation
from crowdvoice.models.nlp.phrases import Cut, whole_spans
from crowdvoice.models.nlp.terms import content_words
from crowdvoice.models.suggest.filters import listed
from crowdvoice.models.suggest.works import Comment
from crowdvoice.models.training.batching import both_ends

MIN_WORDS, MAX_WORDS = 2, 9
MIN_CHARACTERS, MAX_CHINESE_CHARACTERS = 4, 14
# A long review gives its verdict first or last.
SENTENCES_READ = 4
COMMENTS_AT_ONCE = 2000
_SUBJECTS = frozenset("i i'm it it's its the this they we you your".split())  # noqa: SIM905
_LEADING_ON = frozenset("for with as at in on by from being having like while".split())  # noqa: SIM905


class Phrase(NamedTuple):
    """A line's tokens from `first` up to `end`."""

    first: int
    end: int
    opening: Cut
    closing: Cut
    lexicon_score: float


class Clause(NamedTuple):
    words: tuple[str, ...]
    content: frozenset[str]
    opens: bool
    lexicon_score: float

    @property
    def text(self) -> str:
        return ("" if has_han(self.words[0]) else " ").join(self.words)


def clauses_of(comments: Sequence[Comment]) -> Iterator[list[Clause]]:
    """For each comment."""
    for start in range(0, len(comments), COMMENTS_AT_ONCE):
        own = comments[start : start + COMMENTS_AT_ONCE]
        read = [both_ends(list(each.sentences), SENTENCES_READ) for each in own]
        rows = pd.DataFrame({"text": [each.text for each in own], "sentences": read})
        lines = Lines.of(rows)
        phrases = _phrases_by_line(lines)
        for of_comment in lines.by_review():
            found = enumerate(zip(of_comment, phrases, strict=False))
            yield [each for number, pair in found for each in _clauses(number, *pair)]


def _phrases_by_line(lines: Lines) -> Iterator[list[Phrase]]:
    spans, edges = whole_spans(lines), lines.tokens.sentence_edges
    before = edges[lines.tokens.sentence[spans.first]]
    scores = token_scores(lines.tokens.spans(spans.first, spans.end), float)
    columns = spans.first - before, spans.end - before, spans.opening, spans.closing, scores
    phrases = list(map(Phrase, *(each.tolist() for each in columns)))
    return (phrases[first:end] for first, end in pairwise(spans.first.searchsorted(edges)))


def _clauses(number: int, line: Line, phrases: list[Phrase]) -> Iterator[Clause]:
    for phrase in phrases:
        if line.tokens[-1] != "?" and _stands_alone(line, phrase):
            words, tags = (each[phrase.first : phrase.end] for each in (line.tokens, line.tags))
            content = content_words(zip(words, tags, strict=True))
            opens = number == phrase.first == 0
            yield Clause(tuple(words), frozenset(content), opens, phrase.lexicon_score)


def _stands_alone(line: Line, phrase: Phrase) -> bool:
    words, tags = (each[phrase.first : phrase.end] for each in (line.tokens, line.tags))
    if Cut.WITHIN in (phrase.opening, phrase.closing) or PUNCTUATION in tags:
        return False
    has_opinion = ADJECTIVE in tags or any(is_polar(word) or is_negation(word) for word in words)
    if not has_opinion or not MIN_WORDS <= len(words) <= MAX_WORDS:
        return False
    if not listed("needs its context").isdisjoint(words) or words[0] in SUPPOSING:
        return False
    if has_han(text := line.quote(phrase.first, phrase.end)):
        return " " not in text and MIN_CHARACTERS <= len(text) <= MAX_CHINESE_CHARACTERS
    return _opens_well(line, phrase) and _closes_well(line, phrase) and not _has_name(line, phrase)


def _opens_well(line: Line, phrase: Phrase) -> bool:
    first = line.tokens[phrase.first]
    if phrase.first == 0:
        return first not in _LEADING_ON
    return first in _SUBJECTS or (first == "very" and line.tags[phrase.first - 1] == PUNCTUATION)


def _closes_well(line: Line, phrase: Phrase) -> bool:
    """A comma or an "and" may join words and not clauses, as in "It is a small, light lamp"."""
    if phrase.closing == Cut.SENTENCE:
        return True
    rest = [word for word in line.tokens[phrase.end :] if word not in (",", "and")]
    tags = line.tags[phrase.first : phrase.end]
    is_statement = VERB in tags or tags[0] in (ADJECTIVE, ADVERB)
    return is_statement and bool(rest) and (rest[0] in CONTRASTS or rest[0] in _SUBJECTS)


def _has_name(line: Line, phrase: Phrase) -> bool:
    written = (line.quote(at, at + 1) for at in range(max(phrase.first, 1), phrase.end))
    return any(word.istitle() and word != "I" for word in written)
