"""Knows what an item calls itself, and which clauses are about some other product."""

import re
from collections.abc import Callable, Container, Mapping
from functools import lru_cache

import numpy as np
import pandas as pd
from pydantic import BaseModel

from crowdvoice.core.ragged import last_where
from crowdvoice.core.text import VERB, split_words
from crowdvoice.models.nlp.clauses import Clauses
from crowdvoice.models.nlp.terms import among_lemmas, lemma
from crowdvoice.models.nlp.tokens import Tokens
from crowdvoice.models.state import Array
from crowdvoice.models.themes.baselines.noun_statistics import NounStatistics

# What follows these in a shop's title is features, and may name other products.
_NAME_END = re.compile(r"[,(（|:]|\s[-–—]\s|\s(?:with|for|w/)\s", re.IGNORECASE)
_COMPARING = frozenset(
    "than compared compare vs versus unlike like as over 比 不如 相比 一样".split()  # noqa: SIM905
)
_PASSING = frozenset("to from at via into with for through".split())  # noqa: SIM905
_BELONGING = frozenset(("on", "of", "in"))
_FORMER = frozenset("old older previous prior former last other original first".split())  # noqa: SIM905
_FORMER_CHINESE = re.compile(
    "(?:之前|以前|原来|上一|旧)[^，]{0,3}[的那]|别家|别的牌子|其[他它](?:品牌|酒店|手机)"
)
_ANY_PRODUCT = frozenset(("one", "model", "version"))
_HERE = frozenset("this these new 这 这个 这款 这家 这次 现在".split())  # noqa: SIM905


class Products(BaseModel):
    """Of one domain.

    Attributes:
        kinds: common nouns for the items themselves, such as "tablet".
        names: proper names of products, the items' own among them.
        own: by item, what its reviews call it.
    """

    kinds: list[str] = []
    names: list[str] = []
    own: dict[str, list[str]] = {}

    @classmethod
    def learn(
        cls, by_language: list[NounStatistics], domain: str, item_names: Mapping[str, str]
    ) -> "Products":
        titled = {item: name_words(name or item) for item, name in item_names.items()}
        in_titles = set().union(*titled.values())
        names = set().union(
            *(c.rival_names() | (c.proper_names() & in_titles) for c in by_language)
        )
        kinds = set().union(*(statistics.usage.product_words() for statistics in by_language))
        kinds |= name_words(domain)
        own: dict[str, list[str]] = {}
        for item, usage in (
            pair for statistics in by_language for pair in statistics.by_item.items()
        ):
            words = usage.product_words().union(own.get(item, ()))
            # An item known only by a code is the product that its reviews name most.
            is_nameless = not item_names[item] and names.isdisjoint(titled[item] | words)
            if is_nameless and (named := names.intersection(usage.uses)):
                words.add(max(sorted(named), key=usage.uses.__getitem__))
            if words:
                own[item] = sorted(words)
        return cls(kinds=sorted(kinds), names=sorted(names), own=own)


class ItemWords:
    """What the items of some reviews call themselves. A review is given by its row number."""

    def __init__(self, products: Mapping[str, Products], reviews: pd.DataFrame) -> None:
        """`products` is by domain."""
        self._kinds = {domain: frozenset(each.kinds) for domain, each in products.items()}
        self._names = {domain: frozenset(each.names) for domain, each in products.items()}
        self._products = products
        self._domains, self._ids, self._titles = (
            reviews[column].fillna("").tolist() for column in ("domain", "item_id", "item_name")
        )

    def may_raise(self, terms: Array, reviews: Array, firm: Container[str]) -> Array:
        """A word for the item itself raises no theme, unless it is firm."""
        allowed = np.fromiter(map(firm.__contains__, terms), bool)
        allowed[~allowed] = ~_ask(self._is_own, terms[~allowed], reviews[~allowed])
        return allowed

    def about_the_item(self, clauses: Clauses) -> Array:
        """A sentence that turns to another product stays there until it turns back."""
        tokens = clauses.tokens
        words, review = tokens.values(lemma, object), clauses["review"][tokens.sentence]
        is_name = among_lemmas(tokens, frozenset().union(*self._names.values()))
        is_name[is_name] = _ask(self._is_name, words[is_name], review[is_name])
        is_former = tokens.follows_within(tokens.among(_FORMER), 2)
        is_own = is_name | is_former
        is_own[is_own] = _ask(self._is_own, words[is_own], review[is_own])
        is_product = is_name | is_own | among_lemmas(tokens, _ANY_PRODUCT)
        is_another = (is_name & ~is_own) | (is_former & is_product)
        turns_away = _are_about(tokens, is_another)
        for at, text in enumerate(clauses.table["text"].tolist()):
            if not text.isascii() and _FORMER_CHINESE.match(text):
                turns_away[at] = "比" not in text
        is_here = tokens.among(_HERE) | among_lemmas(tokens, _HERE)
        names_this = tokens.sentences_with(is_here | (is_name & is_own))
        turns_back = clauses["opens"] | clauses["is_contrast"] | names_this
        return ~turns_away[last_where(turns_away | turns_back)]

    def _is_name(self, word: str, review: int) -> bool:
        return word in self._names[self._domains[review]]

    def _is_own(self, word: str, review: int) -> bool:
        domain, item = self._domains[review], self._ids[review]
        is_learnt = word in self._kinds[domain] or word in self._products[domain].own.get(item, ())
        return is_learnt or word in name_words(self._titles[review] or item)


@lru_cache(maxsize=10_000)
def name_words(name: str) -> frozenset[str]:
    head = _NAME_END.split(name)[0].replace("_", " ").replace("-", " ")
    return frozenset(lemma(token) for token in split_words(head))


def _ask(question: Callable[[str, int], bool], words: Array, reviews: Array) -> Array:
    return np.fromiter(map(question, words, reviews.tolist()), bool)


def _are_about(clauses: Tokens, is_another: Array) -> Array:
    """For each clause, whether the first other product in it is the subject or an owner.

    In "lighter than my Paperwhite" the subject is still the item.
    """
    is_compared = clauses.among(_COMPARING | _HERE)
    is_first = is_another & ~is_compared & ~clauses.follows_anywhere(is_another | is_compared)
    is_object = clauses.follows(clauses.follows_anywhere(clauses.tagged(VERB)))
    is_subject = ~is_object & ~clauses.follows_within(clauses.among(_PASSING), 3)
    is_owner = clauses.follows_within(clauses.among(_BELONGING), 3)
    is_owner |= clauses.values(lambda word: word.endswith("'s"), bool)
    return clauses.sentences_with(is_first & (is_subject | is_owner))
