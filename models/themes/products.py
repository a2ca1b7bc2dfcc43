"""Knows what an item calls itself, and which clauses are about some other product."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache

from pydantic import BaseModel

from crowdvoice.core.text import PUNCTUATION, VERB, tag_tokens
from crowdvoice.models.themes.census import Census
from crowdvoice.models.themes.clauses import Clause, lemma

# What follows these in a shop's title is features, and may name other products.
_NAME_END = re.compile(r"[,(（|:]|\s[-–—]\s|\s(?:with|for|w/)\s", re.IGNORECASE)
_COMPARING = frozenset(
    [
        "than",
        "compared",
        "compare",
        "vs",
        "versus",
        "unlike",
        "like",
        "as",
        "over",
        "比",
        "不如",
        "相比",
        "一样",
    ]
)
_PASSING = frozenset("to from at via into with for through".split())  # noqa: SIM905
_BELONGING = frozenset(("on", "of", "in"))
_FORMER = frozenset("old older previous prior former last other original first".split())  # noqa: SIM905
_FORMER_CHINESE = re.compile(
    "(?:之前|以前|原来|上一|旧)[^，]{0,3}[的那]|别家|别的牌子|其[他它](?:品牌|酒店|手机)"
)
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
        cls, censuses: list[Census], domain: str, item_names: Mapping[str, str]
    ) -> "Products":
        titled = {item: name_words(name or item) for item, name in item_names.items()}
        in_titles = set().union(*titled.values())
        names = set().union(*(c.rival_names() | (c.proper_names() & in_titles) for c in censuses))
        kinds = set().union(*(census.usage.product_words() for census in censuses))
        kinds |= name_words(domain)
        own: dict[str, list[str]] = {}
        for item, usage in (pair for census in censuses for pair in census.by_item.items()):
            words = usage.product_words().union(own.get(item, ()))
            # An item known only by a code is the product that its reviews name most.
            is_nameless = not item_names[item] and names.isdisjoint(titled[item] | words)
            if is_nameless and (named := names.intersection(usage.uses)):
                words.add(max(sorted(named), key=usage.uses.__getitem__))
            if words:
                own[item] = sorted(words)
        return cls(kinds=sorted(kinds), names=sorted(names), own=own)

    def own_words(self, item_id: str, item_name: str) -> frozenset[str]:
        return name_words(item_name or item_id).union(self.own.get(item_id, ()), self.kinds)

    def about_the_item(self, clauses: list[Clause], own: frozenset[str]) -> Iterator[Clause]:
        """A sentence that turns to another product stays there until it turns back."""
        rivals, own_names = set(self.names) - own, own.intersection(self.names)
        nouns = {"one", "model", "version", *self.names, *own}
        elsewhere = False
        for clause in clauses:
            if _names_another(clause, rivals, nouns):
                elsewhere = True
            elif (
                clause.opens
                or clause.is_contrast
                or (_HERE | own_names) & set(clause.words + clause.tokens)
            ):
                elsewhere = False
            if not elsewhere:
                yield clause


@lru_cache(maxsize=10_000)
def name_words(name: str) -> frozenset[str]:
    head = _NAME_END.split(name)[0].replace("_", " ").replace("-", " ")
    return frozenset(lemma(token) for token, tag in tag_tokens(head) if tag != PUNCTUATION)


def _names_another(clause: Clause, rivals: set[str], nouns: set[str]) -> bool:
    """As the subject or an owner. In "lighter than my Paperwhite" the subject is still the item."""
    words, tokens = clause.words, clause.tokens
    if _FORMER_CHINESE.match(clause.text):
        return "比" not in clause.text
    for at, word in enumerate(words):
        if tokens[at] in _COMPARING or tokens[at] in _HERE:
            return False
        is_former = word in nouns and not _FORMER.isdisjoint(tokens[max(at - 2, 0) : at])
        if word in rivals or is_former:
            near = set(tokens[max(at - 3, 0) : at])
            is_subject = VERB not in clause.tags[: max(at - 1, 0)] and not near & _PASSING
            return is_subject or bool(near & _BELONGING) or tokens[at].endswith("'s")
    return False
