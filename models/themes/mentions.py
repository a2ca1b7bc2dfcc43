"""Finds the mentions of known themes in reviews."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import pandas as pd

from crowdvoice.models.themes.clauses import Clause, as_rows, read_reviews
from crowdvoice.models.themes.options import ThemeSettings
from crowdvoice.models.themes.phrases import raised_terms
from crowdvoice.models.themes.polarity import with_tones
from crowdvoice.models.themes.theme import DomainThemes, Label, Labels, label_terms

REVIEW_COLUMNS = ["domain", "item_id", "review_id", "language", "tone"]
SPAN_COLUMNS = ["field", "start", "end"]


def find_mentions(
    reviews: pd.DataFrame, themes_of: Callable[[str], DomainThemes], options: ThemeSettings
) -> pd.DataFrame:
    """A row for each clause and theme, in reading order, with the columns of `as_rows`."""
    labels_of = cache(lambda domain: label_terms(domain, themes_of(domain).themes, options))
    rows, clauses = [], []
    for review, own_clauses in read_reviews(with_tones(reviews), "themes"):
        about = [getattr(review, name) for name in REVIEW_COLUMNS]
        found = _mentions(review, own_clauses, themes_of(review.domain), labels_of(review.domain))
        for clause, label, is_firm in found:
            rows.append(
                (
                    *about,
                    clause.field,
                    clause.start,
                    clause.end,
                    label.theme_id,
                    label.name,
                    is_firm,
                )
            )
            clauses.append(clause)
    columns = [*REVIEW_COLUMNS, *SPAN_COLUMNS, "theme_id", "theme", "is_firm"]
    table = pd.DataFrame(rows, columns=columns).astype({"tone": float, "is_firm": bool})
    return table.join(as_rows(clauses))


def _mentions(
    review: Any, clauses: list[Clause], domain: DomainThemes, labels: Labels
) -> Iterator[tuple[Clause, Label, bool]]:
    own = domain.products.own_words(review.item_id, review.item_name)
    for clause in domain.products.about_the_item(clauses, own):
        found = {}
        for term in raised_terms(clause, labels.by_term, labels.firm, labels.longest):
            if (label := labels.by_term[term]) and (term in labels.firm or term not in own):
                found[label] = term in labels.firm
        yield from ((clause, *each) for each in found.items())
