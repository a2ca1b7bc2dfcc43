"""A domain's themes, and what the user's settings make of them."""

from itertools import chain

from pydantic import BaseModel

from crowdvoice.models.nlp.matching import MAX_WORDS
from crowdvoice.models.nlp.subjects import built_in, term_of
from crowdvoice.models.themes.baselines.products import Products
from crowdvoice.models.themes.labels import Entry, corrected, theme_id
from crowdvoice.models.themes.settings import ThemeSettings


class Theme(BaseModel):
    """A built-in subject's `key` is its name; a found one's is its first term.

    Attributes:
        terms: what raises it.
        reviews: how many training reviews did.
    """

    key: str
    name: str
    terms: list[str]
    reviews: int = 0


class DomainThemes(BaseModel):
    """The themes are in order of their reviews."""

    themes: list[Theme]
    products: Products = Products()


def label_terms(
    domain: str, themes: list[Theme], options: ThemeSettings
) -> dict[str, Entry | None]:
    """A hidden theme's terms map to None, so that no shorter term takes their words."""
    by_name = {theme.name: theme for theme in themes}
    seeded = {
        name: by_name.get(name) or Theme(key=name, name=name, terms=[]) for name in options.seeds
    }
    entries = {x.key: Entry(theme_id(domain, x.key), x.name) for x in (*themes, *seeded.values())}
    heads = dict(zip(entries, corrected(list(entries.values()), options), strict=True))
    found = [x for x in themes if (head := heads[x.key]) and head.id == entries[x.key].id]
    # Built-in subjects that no training counted cannot be ranked.
    unranked = [theme for theme in found if not theme.reviews]
    shown = {entries[x.key].id for x in (*found[: options.count], *unranked, *seeded.values())}
    labels = {key: head if head and head.id in shown else None for key, head in heads.items()}
    by_term = {term: labels[theme.key] for theme in themes for term in theme.terms}
    seeds = ((phrase, name) for name, each in options.seeds.items() for phrase in each)
    return by_term | {term_of(phrase): labels[seeded[name].key] for phrase, name in seeds}


def firm_terms(options: ThemeSettings) -> set[str]:
    """These count wherever they stand, even for an item that has one in its name."""
    seeds = map(term_of, chain(*options.seeds.values()))
    return {*built_in("en").sure, *built_in("zh").sure, *seeds}


def most_words(options: ThemeSettings) -> int:
    """In any term."""
    seeds = chain(*options.seeds.values())
    return max([MAX_WORDS, *(len(each.split() if each.isascii() else each) for each in seeds)])
