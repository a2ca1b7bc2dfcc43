"""A domain's themes, and what the user's settings make of them."""

from dataclasses import dataclass
from itertools import chain

from pydantic import BaseModel

from crowdvoice.models.nlp.matching import MAX_WORDS
from crowdvoice.models.nlp.subjects import built_in, term_of
from crowdvoice.models.themes.products import Products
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


@dataclass(frozen=True)
class Label:
    theme_id: str
    name: str


def theme_id(domain: str, key: str) -> str:
    return f"{domain}/{'-'.join(key.split())}"


def label_terms(
    domain: str, themes: list[Theme], options: ThemeSettings
) -> dict[str, Label | None]:
    """A hidden theme's terms map to None, so that no shorter term takes their words."""

    def is_among(theme: Theme, references: list[str]) -> bool:
        return theme.name in references or theme_id(domain, theme.key) in references

    by_name = {theme.name: theme for theme in themes}
    seeded = {
        name: by_name.get(name) or Theme(key=name, name=name, terms=[]) for name in options.seeds
    }
    everything = list((by_name | seeded).values())

    def serving(theme: Theme) -> Theme:
        """Follows a chain of merges, which may be a circle."""
        met = [theme]
        while targets := [name for name, each in options.merge.items() if is_among(met[-1], each)]:
            target = next((each for each in everything if is_among(each, targets)), None)
            if target is None:
                break
            if target in met:
                return min(met[met.index(target) :], key=everything.index)
            met.append(target)
        return met[-1]

    found = [
        theme for theme in themes if serving(theme) is theme and not is_among(theme, options.hide)
    ]
    # Built-in subjects that no training counted cannot be ranked.
    unranked = [theme for theme in found if not theme.reviews]
    shown = {theme.key for theme in (*found[: options.count], *unranked, *seeded.values())}

    def label(theme: Theme) -> Label | None:
        head = serving(theme)
        if head.key not in shown or is_among(theme, options.hide) or is_among(head, options.hide):
            return None
        own_id = theme_id(domain, head.key)
        return Label(own_id, options.names.get(own_id, options.names.get(head.name, head.name)))

    by_term = {term: label(theme) for theme in themes for term in theme.terms}
    seeds = ((phrase, name) for name, each in options.seeds.items() for phrase in each)
    return by_term | {term_of(phrase): label(seeded[name]) for phrase, name in seeds}


def firm_terms(options: ThemeSettings) -> set[str]:
    """These count wherever they stand, even for an item that has one in its name."""
    seeds = map(term_of, chain(*options.seeds.values()))
    return {*built_in("en").sure, *built_in("zh").sure, *seeds}


def most_words(options: ThemeSettings) -> int:
    """In any term."""
    seeds = chain(*options.seeds.values())
    return max([MAX_WORDS, *(len(each.split() if each.isascii() else each) for each in seeds)])
