"""Finds known phrases in a clause, and holds the built-in ones."""

import json
from collections.abc import Container, Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from crowdvoice.core.text import NOUN, PUNCTUATION, tag_tokens
from crowdvoice.models.themes.clauses import Clause, lemma

MAX_WORDS = 4
MAX_WORDS_FOR_A_DOUBT = 20
_ARTICLES = frozenset(("the", "a", "an", "my", "your"))
_PLACING = frozenset(("on", "in", "at", "to", "from", "by", "through", "into", "after", "before"))
_ATTRIBUTES = frozenset(("quality", "issue", "problem", "work", "suck", "look", "feel"))


@dataclass(frozen=True)
class BuiltIn:
    """By term: the subject of a `sure` one, and the possible subjects of a `doubtful` one."""

    sure: dict[str, str]
    doubtful: dict[str, list[str]]


def term_of(phrase: str) -> str:
    """A phrase's singular words run together, so "leg room", "leg-room" and "legroom" are one."""
    return "".join(lemma(token) for token, tag in tag_tokens(phrase) if tag != PUNCTUATION)


def raised_terms(
    clause: Clause, known: Container[str], firm: Container[str], longest: int = MAX_WORDS
) -> list[str]:
    """The terms that the clause is about. One that is not `firm` must have the clause to itself."""
    found = list(_find_terms(clause.words, known, longest))
    if sure := [term for term, _, _ in found if term in firm]:
        return sure
    if len(clause.words) > MAX_WORDS_FOR_A_DOUBT:
        return []
    return [term for term, start, end in found if _is_the_point(clause, start, end)]


def _find_terms(
    words: list[str], known: Container[str], longest: int
) -> Iterator[tuple[str, int, int]]:
    """From the left, the longest first. The words of an idiom, such as "sounds like", are none."""
    idioms, at = listed("idioms"), 0
    while at < len(words):
        for end in range(min(at + longest, len(words)), at, -1):
            term = "".join(words[at:end])
            if term in known:
                yield term, at, end
            if term in known or term in idioms:
                at = end - 1
                break
        at += 1


def _is_the_point(clause: Clause, start: int, end: int) -> bool:
    """Not "departure" in "the departure gate" or "on departure", nor "big" in "a big feature"."""
    following = clause.words[end : end + 1] if clause.tags[end : end + 1] == [NOUN] else []
    qualifies = any(word.isascii() and word not in _ATTRIBUTES for word in following)
    before = [word for word in clause.tokens[max(start - 2, 0) : start] if word not in _ARTICLES]
    return not qualifies and not (before and before[-1] in _PLACING)


@cache
def built_in(language: str) -> BuiltIn:
    found = BuiltIn({}, {})
    for subject, phrases in _subjects()[language].items():
        for phrase in phrases.split(", "):
            if phrase.startswith("?"):
                found.doubtful.setdefault(term_of(phrase), []).append(subject)
            else:
                found.sure[term_of(phrase)] = subject
    return found


@cache
def listed(kind: str) -> frozenset[str]:
    """The "idioms", or the nouns too "vague" to be a theme."""
    return frozenset(map(term_of, str(_subjects()[kind]).split(", ")))


@cache
def _subjects() -> dict[str, dict[str, str]]:
    return dict(json.loads(files(__package__).joinpath("subjects.json").read_bytes()))
