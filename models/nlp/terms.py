"""The words that carry content, and their stems and lemmas."""

import re
from collections.abc import Container, Iterable

import Stemmer

from crowdvoice.core.memo import remembered
from crowdvoice.core.text import ADJECTIVE, ADVERB, NOUN, VERB
from crowdvoice.models.nlp.tokens import Tokens
from crowdvoice.models.state import Array

CONTENT_TAGS = frozenset({NOUN, VERB, ADJECTIVE, ADVERB})

# Only words that the tags let through: auxiliaries, contractions and fillers.
_ENGLISH = """
    am is are was were be been being have has had having do does did doing get gets got
    isn't aren't wasn't weren't haven't hasn't hadn't don't doesn't didn't can't cannot couldn't
    won't wouldn't shouldn't i i'm i've i'd i'll it's that's there's he's she's we're we've
    they're they've you're you'll you've let's s t
    also just so then there here now even still only other such same much more most too as
"""
_CHINESE = "是 有 就 都 也 还 又 再 才 要 会 能 到 去 来 说 让 就是 还是 还有 已经 觉得 应该 可能"
STOP_WORDS = frozenset(_ENGLISH.split() + _CHINESE.split())

# Its own cache is too small for a store's words, and slow to empty.
_STEMMER = Stemmer.Stemmer("english", 0)
_PLURAL = re.compile(r"(?:(?<=ch|sh|ss)es|(?<=..[^su'])s|'s|s')$")


def content_words(tagged: Iterable[tuple[str, str]]) -> list[str]:
    return [token for token, tag in tagged if tag in CONTENT_TAGS and token not in STOP_WORDS]


def is_content(tokens: Tokens) -> Array:
    """For each token, whether it is one of its sentence's `content_words`."""
    return tokens.tagged(*CONTENT_TAGS) & ~tokens.among(STOP_WORDS)


@remembered
def stem(word: str) -> str:
    """The Snowball stem of an English word; a Chinese word is its own stem."""
    return str(_STEMMER.stemWord(word))


@remembered
def lemma(token: str) -> str:
    """The singular, without hyphens. A stemmer would also join "boarding" and "board"."""
    word = token.replace("-", "")
    return word[:-3] + "y" if word.endswith("ies") and len(word) > 4 else _PLURAL.sub("", word)


def among_lemmas(tokens: Tokens, lemmas: Container[str]) -> Array:
    return tokens.values(lambda word: lemma(word) in lemmas, bool)
