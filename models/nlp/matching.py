"""Finds where sentences spell known terms."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from crowdvoice.models.nlp.terms import lemma
from crowdvoice.models.nlp.tokens import Tokens
from crowdvoice.models.state import Array

MAX_WORDS = 4


@dataclass(frozen=True)
class Matcher:
    """Its methods take the number of each sentence's `domain`.

    Attributes:
        known: the terms of each domain.
        longest: the most words that a term may have.
    """

    known: Sequence[Collection[str]]
    longest: int = MAX_WORDS

    def sentences_with_terms(self, tokens: Tokens, domain: Array) -> Array:
        """For each sentence, whether it spells any, if only within an idiom."""
        terms, firsts, _ = _spell(tokens, frozenset().union(*self.known), self.longest)
        return tokens.sentences_with(
            firsts[self._are_known(terms, domain[tokens.sentence[firsts]])]
        )

    def uses(
        self, tokens: Tokens, domain: Array, idioms: frozenset[str]
    ) -> tuple[Array, Array, Array]:
        """Each use's term, first token and end: from the left, the longest first.

        The words of an idiom, such as "sounds like", are no use of a term.
        """
        terms, firsts, ends = _spell(tokens, idioms.union(*self.known), self.longest)
        is_known = self._are_known(terms, domain[tokens.sentence[firsts]])
        counts = is_known | np.fromiter(map(idioms.__contains__, terms), bool)
        order = np.lexsort((-ends, firsts))
        order = order[counts[order]]
        is_taken, taken_until = np.zeros(len(terms), bool), 0
        for at, first, end in zip(
            order.tolist(), firsts[order].tolist(), ends[order].tolist(), strict=True
        ):
            if first >= taken_until:
                is_taken[at], taken_until = True, end
        uses = order[(is_taken & is_known)[order]]
        return terms[uses], firsts[uses], ends[uses]

    def _are_known(self, terms: Array, domains: Array) -> Array:
        pairs = zip(terms, domains.tolist(), strict=True)
        return np.array([term in self.known[domain] for term, domain in pairs], bool)


def _spell(tokens: Tokens, terms: frozenset[str], longest: int) -> tuple[Array, Array, Array]:
    """Each run of words in a sentence that spells a term: the term, its first token and its end.

    Runs grow by a word at a time, for as long as they spell the opening of some term.
    """
    openings, lemmas = _openings(terms), [lemma(word) for word in tokens.words]
    goes_on = np.append(~tokens.opens_sentence, False)
    firsts, spellings, spelling = np.arange(len(tokens.word)), lemmas, tokens.word
    found = []
    for length in range(1, longest + 1):
        is_term = np.fromiter(map(terms.__contains__, spellings), bool)[spelling]
        spelt = np.array(spellings, object)[spelling[is_term]]
        found.append((spelt, firsts[is_term], firsts[is_term] + length))
        grows = np.fromiter(map(openings.__contains__, spellings), bool)[spelling]
        grows &= goes_on[firsts + length]
        firsts = firsts[grows]
        pairs = spelling[grows].astype(np.int64) * len(lemmas) + tokens.word[firsts + length]
        spelling, distinct = pd.factorize(pairs)
        heads, tails = (each.tolist() for each in np.divmod(distinct, len(lemmas)))
        spellings = [spellings[a] + lemmas[b] for a, b in zip(heads, tails, strict=True)]
    spelt, firsts, ends = map(np.concatenate, zip(*found, strict=True))
    return spelt, firsts, ends


@lru_cache(maxsize=32)
def _openings(terms: frozenset[str]) -> frozenset[str]:
    return frozenset(term[:end] for term in terms for end in range(len(term) + 1))
