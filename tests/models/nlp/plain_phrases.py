"""The rules for a whole phrase, one line at a time: what `whole_spans` is held to."""

from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

import pandas as pd

from crowdvoice.core.language import has_han
from crowdvoice.core.text import (
    ADJECTIVE,
    ADVERB,
    NOUN,
    PUNCTUATION,
    VERB,
    Sentence,
    clean,
    tagged_tokens,
    tokens_in,
)
from crowdvoice.models.nlp.function_words import (
    ARTICLES,
    AUXILIARIES,
    CANNOT_END,
    CANNOT_OPEN,
    COMPLETING,
    CONTRASTS,
    ENDING_CLAUSE,
    FILLERS,
    HAVING,
    JOINERS,
    LINKS,
    OWN_CLAUSE,
    PAUSES,
    POINTERS,
    QUALIFIERS,
    STRESSES,
    SUBJECTS,
    SUPPOSING,
    TIDY_MARKS,
)
from crowdvoice.models.nlp.lines import MAX_SENTENCES, MAX_TOKENS
from crowdvoice.models.nlp.negation import NEGATION_REACH, is_negation
from crowdvoice.models.nlp.phrases import MAX_WORDS, Cut
from crowdvoice.models.training.batching import both_ends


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


def line_of(text: str, sentence: Sentence) -> Line:
    cleaned = clean(text[sentence["start"] : sentence["end"]])
    lowered, tokens = cleaned.lower(), tokens_in(sentence)[:MAX_TOKENS]
    starts, end = [], 0
    for token in tokens:
        starts.append(max(lowered.find(token, end), end))
        end = starts[-1] + len(token)
    return Line(
        as_shown(cleaned), tokens, [tag for _, tag in tagged_tokens(sentence)][:MAX_TOKENS], starts
    )


def as_shown(cleaned: str) -> str:
    """A few letters, such as İ, grow in lower case, and would shift every place."""
    return cleaned if len(cleaned) == len(lowered := cleaned.lower()) else lowered


def whole_phrases(line: Line) -> Iterator[tuple[int, int, Cut, Cut]]:
    pauses = _pauses(line)
    closings = {
        end: cut
        for end in range(1, len(line.tokens) + 1)
        if (cut := _closing(line, pauses, end)) is not None
    }
    words = [0, *accumulate(tag != PUNCTUATION for tag in line.tags)]
    for first, opening in _openings(line, pauses):
        for end, closing in closings.items():
            if 0 < words[end] - words[first] <= MAX_WORDS and _is_tidy(line, first, end):
                yield first, end, opening, closing


def _pauses(line: Line) -> list[bool]:
    """For each place between tokens, whether the writer paused there."""
    text, tokens = line.text, line.tokens
    marks = [_is_pause_mark(line, at) for at in range(len(tokens))]
    is_chinese = has_han(text)
    between = (
        marks[at - 1]
        or marks[at]
        or (is_chinese and line.starts[at] > line.end_of(at - 1) and has_han(tokens[at - 1]))
        for at in range(1, len(tokens))
    )
    return [True, *between, not text[line.end_of(len(tokens) - 1) :].strip()]


def _is_pause_mark(line: Line, at: int) -> bool:
    """Not the point in 4.5, nor the dash in "A-"."""
    start, end = line.starts[at], line.end_of(at)
    before, after = line.text[start - 1 : start], line.text[end : end + 1]
    if line.tokens[at] == "-":
        return after in ("", " ", "-")
    return line.tokens[at][0] in PAUSES and not (before.isalnum() and after.isdigit())


def _openings(line: Line, pauses: list[bool]) -> Iterator[tuple[int, Cut]]:
    """A phrase never starts after a word that denies or only supposes it."""
    is_governed, is_fresh, cut = False, True, Cut.SENTENCE
    for at, token in enumerate(line.tokens):
        if at and (pauses[at] or token in JOINERS) and _starts_clause(line, pauses, at):
            is_governed, is_fresh, cut = False, True, Cut.CLAUSE
        if line.tags[at] == PUNCTUATION:
            continue
        if not is_governed and token not in CANNOT_OPEN:
            if is_fresh:
                yield at, cut
            elif _follows_lead_in(line, at):
                yield at, Cut.WITHIN
        is_fresh &= token in JOINERS or token in FILLERS
        is_governed |= is_negation(token) or token in SUPPOSING


def _starts_clause(line: Line, pauses: list[bool], at: int) -> bool:
    """ "And" may only join two words, and "so" only stress one."""
    if pauses[at] or line.tokens[at] in CONTRASTS:
        return True
    return not OWN_CLAUSE.isdisjoint(line.tokens[at + 1 : at + 2])


def _follows_lead_in(line: Line, at: int) -> bool:
    """After "I", "it is" or "a", which a headline can do without."""
    before, token, tag = line.tokens[at - 1], line.tokens[at], line.tags[at]
    if before in SUBJECTS:
        return token not in AUXILIARIES and token not in LINKS
    if before in LINKS or before == "and":
        return tag in (ADJECTIVE, ADVERB) or token in ARTICLES
    if before in ARTICLES or before in POINTERS:
        is_subject = at == 1 and token not in AUXILIARIES
        return tag == ADJECTIVE or token in STRESSES or is_subject
    return before in HAVING and tag == ADJECTIVE


def _closing(line: Line, pauses: list[bool], end: int) -> Cut | None:
    last, rest = line.tokens[end - 1], line.tokens[end:]
    if line.tags[end - 1] == PUNCTUATION or (last in CANNOT_END and not has_han(last)):
        return None
    if pauses[end]:
        is_last = all(tag == PUNCTUATION for tag in line.tags[end:])
        return Cut.SENTENCE if is_last else Cut.CLAUSE
    if not rest or has_han(last) or is_negation(last):
        return None
    if rest[0] in ENDING_CLAUSE:
        return Cut.CLAUSE
    is_complete = line.tags[end - 1] in (NOUN, ADJECTIVE) or last in COMPLETING
    is_denied = any(map(is_negation, rest[:NEGATION_REACH]))
    return Cut.WITHIN if rest[0] in QUALIFIERS and is_complete and not is_denied else None


def _is_tidy(line: Line, first: int, end: int) -> bool:
    """It has a word of substance, and no bracket, quotation mark or full stop inside."""
    tags = line.tags[first:end]
    marks = {line.tokens[first + at] for at, tag in enumerate(tags) if tag == PUNCTUATION}
    has_substance = ADJECTIVE in tags or (len(tags) > 1 and (VERB in tags or NOUN in tags))
    return has_substance and marks <= TIDY_MARKS
