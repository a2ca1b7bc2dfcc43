"""Finds the mentions of known themes in reviews."""

from collections.abc import Callable, Container

import numpy as np
import pandas as pd

from crowdvoice.core.language import SUPPORTED_LANGUAGES
from crowdvoice.core.text import NOUN
from crowdvoice.models.nlp.clauses import read_clauses
from crowdvoice.models.nlp.matching import Matcher
from crowdvoice.models.nlp.subjects import listed
from crowdvoice.models.nlp.terms import lemma
from crowdvoice.models.nlp.tokens import Tokens
from crowdvoice.models.state import Array
from crowdvoice.models.themes.baselines.products import ItemWords
from crowdvoice.models.themes.baselines.theme import (
    DomainThemes,
    firm_terms,
    label_terms,
    most_words,
)
from crowdvoice.models.themes.settings import ThemeSettings

REVIEW_COLUMNS = ["domain", "item_id", "review_id"]
SPAN_COLUMNS = ["field", "start", "end"]
MAX_WORDS_FOR_A_DOUBT = 20
_ARTICLES = frozenset(("the", "a", "an", "my", "your"))
_PLACING = frozenset(("on", "in", "at", "to", "from", "by", "through", "into", "after", "before"))
_ATTRIBUTES = frozenset(("quality", "issue", "problem", "work", "suck", "look", "feel"))


def find_mentions(
    reviews: pd.DataFrame, themes_of: Callable[[str], DomainThemes], options: ThemeSettings
) -> pd.DataFrame:
    """A row for each clause and theme, in reading order."""
    domain, names = pd.factorize(reviews["domain"])
    labels = [label_terms(name, themes_of(name).themes, options) for name in names]
    items = ItemWords({name: themes_of(name).products for name in names}, reviews)
    matcher, firm = Matcher(labels, most_words(options)), firm_terms(options)
    is_supported = reviews["language"].isin(SUPPORTED_LANGUAGES).to_numpy()

    def is_wanted(sentences: Tokens, review: Array) -> Array:
        found: Array = matcher.sentences_with_terms(sentences, domain[review])
        return found & is_supported[review]

    stored = Tokens.of(reviews)
    clauses = read_clauses(reviews, stored, is_wanted)
    terms, clause = raised_terms(clauses.tokens, domain[clauses["review"]], matcher, firm)
    review = clauses["review"][clause]
    counts = items.about_the_item(clauses)[clause] & items.may_raise(terms, review, firm)
    pairs = zip(terms.tolist(), domain[review].tolist(), strict=True)
    raised = [labels[own_domain][term] for term, own_domain in pairs]
    found = pd.DataFrame(
        {
            "clause": clause,
            "theme_id": pd.array([label and label.id for label in raised], "str"),
            "theme": pd.array([label and label.name for label in raised], "str"),
            "is_firm": np.fromiter(map(firm.__contains__, terms), bool),
        }
    )
    found = found[counts].dropna().drop_duplicates(["clause", "theme_id"], ignore_index=True)

    mentioned = clauses.take(found.pop("clause").to_numpy())
    about = reviews[REVIEW_COLUMNS].assign(is_terse=np.diff(stored.review_edges) == 1)
    about = about.iloc[mentioned["review"]].reset_index(drop=True)
    return pd.concat([about, mentioned.table[SPAN_COLUMNS], found], axis=1)


def raised_terms(
    clauses: Tokens, domain: Array, matcher: Matcher, firm: Container[str]
) -> tuple[Array, Array]:
    """The terms that the clauses are about, in reading order, and the clause of each.

    One that is not `firm` must have its clause to itself.
    """
    terms, firsts, ends = matcher.uses(clauses, domain, listed("idioms"))
    clause, is_firm = clauses.sentence[firsts], np.fromiter(map(firm.__contains__, terms), bool)
    is_short = np.diff(clauses.sentence_edges) <= MAX_WORDS_FOR_A_DOUBT
    is_free = is_short & ~clauses.sentences_with(firsts[is_firm])
    counts = is_firm | (is_free[clause] & _are_the_point(clauses, firsts, ends))
    return terms[counts], clause[counts]


def _are_the_point(clauses: Tokens, firsts: Array, ends: Array) -> Array:
    """Not "departure" in "the departure gate" or "on departure", nor "big" in "a big feature"."""
    is_thing = clauses.values(lambda word: word.isascii() and lemma(word) not in _ATTRIBUTES, bool)
    qualifies = clauses.precedes(clauses.tagged(NOUN) & is_thing)
    is_placed = clauses.follows_past(clauses.among(_PLACING), clauses.among(_ARTICLES))
    found: Array = ~qualifies[ends - 1] & ~is_placed[firsts]
    return found
