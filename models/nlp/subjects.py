"""The built-in subjects, such as price and battery life, and the terms that raise them."""

import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import accumulate

from crowdvoice.core.text import split_words
from crowdvoice.models.nlp.matching import MAX_WORDS
from crowdvoice.models.nlp.terms import lemma


@dataclass(frozen=True)
class BuiltIn:
    """By term: the subject of a `sure` one, and the possible subjects of a `doubtful` one."""

    sure: dict[str, str]
    doubtful: dict[str, list[str]]


def term_of(phrase: str) -> str:
    """A phrase's singular words run together, so "leg room", "leg-room" and "legroom" are one."""
    return "".join(lemma(token) for token in split_words(phrase))


def terms_in(text: str, most_words: int = MAX_WORDS) -> set[str]:
    """The term of each run of its words."""
    words = list(map(lemma, split_words(text)))
    return {term for at in range(len(words)) for term in accumulate(words[at : at + most_words])}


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
