"""What the rules ask of each token: its singular, and its neighbours in its own sentence."""

import re
from collections.abc import Container
from functools import lru_cache

import numpy as np

from crowdvoice.models.nlp.ragged import last_where
from crowdvoice.models.nlp.tokens import Tokens
from crowdvoice.models.state import Array

_PLURAL = re.compile(r"(?:(?<=ch|sh|ss)es|(?<=..[^su'])s|'s|s')$")


@lru_cache(maxsize=200_000)
def lemma(token: str) -> str:
    """The singular, without hyphens. A stemmer would also join "boarding" and "board"."""
    word = token.replace("-", "")
    return word[:-3] + "y" if word.endswith("ies") and len(word) > 4 else _PLURAL.sub("", word)


def among_lemmas(tokens: Tokens, lemmas: Container[str]) -> Array:
    return tokens.values(lambda word: lemma(word) in lemmas, bool)


def follows_within(tokens: Tokens, holds: Array, reach: int) -> Array:
    """For each token, whether this holds of any of the `reach` before."""
    found = tokens.follows(holds)
    for _ in range(reach - 1):
        found = tokens.follows(holds | found)
    return found


def follows_anywhere(tokens: Tokens, holds: Array) -> Array:
    """For each token, whether this holds of any before."""
    return tokens.follows(holds[last_where(holds | tokens.opens_sentence)])


def follows_past(tokens: Tokens, holds: Array, filler: Array) -> Array:
    """As `Tokens.follows`, but one filler may stand between."""
    return tokens.follows(holds | (filler & tokens.follows(holds)))


def sentences_with(tokens: Tokens, chosen: Array) -> Array:
    """For each sentence, whether it has one of the chosen tokens, given as a mask or as places."""
    found = np.zeros(len(tokens.sentence_edges) - 1, bool)
    found[tokens.sentence[chosen]] = True
    return found
