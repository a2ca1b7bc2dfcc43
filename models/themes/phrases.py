"""Tells which terms a clause is about, and holds the built-in ones."""

import json
from collections.abc import Container, Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np

from crowdvoice.core.text import NOUN, split_words
from crowdvoice.models.nlp.tokens import Tokens
from crowdvoice.models.state import Array
from crowdvoice.models.themes.matching import Matcher
from crowdvoice.models.themes.words import follows_past, lemma, sentences_with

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
    return "".join(lemma(token) for token in split_words(phrase))


def subjects_raised(tokens: Tokens, known: Mapping[str, str]) -> tuple[Array, Array]:
    """For each use of a known term, in reading order: its sentence's number, and its subject."""
    domain = np.zeros(len(tokens.sentence_edges) - 1, int)
    terms, firsts, _ = Matcher([known]).uses(tokens, domain, listed("idioms"))
    return tokens.sentence[firsts], np.array([known[term] for term in terms], object)


def raised_terms(
    clauses: Tokens, domain: Array, matcher: Matcher, firm: Container[str]
) -> tuple[Array, Array]:
    """The terms that the clauses are about, in reading order, and the clause of each.

    One that is not `firm` must have its clause to itself.
    """
    terms, firsts, ends = matcher.uses(clauses, domain, listed("idioms"))
    clause, is_firm = clauses.sentence[firsts], np.fromiter(map(firm.__contains__, terms), bool)
    is_short = np.diff(clauses.sentence_edges) <= MAX_WORDS_FOR_A_DOUBT
    is_free = is_short & ~sentences_with(clauses, firsts[is_firm])
    counts = is_firm | (is_free[clause] & _are_the_point(clauses, firsts, ends))
    return terms[counts], clause[counts]


def _are_the_point(clauses: Tokens, firsts: Array, ends: Array) -> Array:
    """Not "departure" in "the departure gate" or "on departure", nor "big" in "a big feature"."""
    is_thing = clauses.values(lambda word: word.isascii() and lemma(word) not in _ATTRIBUTES, bool)
    qualifies = clauses.precedes(clauses.tagged(NOUN) & is_thing)
    is_placed = follows_past(clauses, clauses.among(_PLACING), clauses.among(_ARTICLES))
    found: Array = ~qualifies[ends - 1] & ~is_placed[firsts]
    return found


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
