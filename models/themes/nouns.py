"""The baseline, and the base of our method: each common judged noun is a theme of its own."""

import logging
from collections.abc import Mapping
from itertools import chain
from typing import Any, cast

import numpy as np
import pandas as pd

from crowdvoice.models.interface import Method
from crowdvoice.models.sentiment.rows import distinct
from crowdvoice.models.state import Array, State
from crowdvoice.models.themes.census import Census
from crowdvoice.models.themes.clauses import read_reviews
from crowdvoice.models.themes.discovery import Discovery, Reading
from crowdvoice.models.themes.mentions import find_mentions
from crowdvoice.models.themes.options import ThemeSettings
from crowdvoice.models.themes.phrases import BuiltIn
from crowdvoice.models.themes.polarity import judge_by_words
from crowdvoice.models.themes.products import Products
from crowdvoice.models.themes.theme import DomainThemes, Theme, theme_id
from crowdvoice.models.training import Context, Request

log = logging.getLogger(__name__)

# A domain's themes are found in this many of its reviews.
MAX_REVIEWS = 20_000
DECIMALS = 4


class Nouns(Method):
    def discovery(
        self, language: str, readings: list[Reading], census: Census, context: Context
    ) -> Discovery:
        return Discovery(readings, census, BuiltIn({}, {}), embed=None)

    def judge(self, mentions: pd.DataFrame, request: Request) -> Array:
        return judge_by_words(mentions)

    def themes_of(self, domain: str) -> DomainThemes:
        return self.domains.get(domain) or DomainThemes(themes=[])

    def fit(
        self,
        labelled: pd.DataFrame,
        unlabelled: pd.DataFrame,
        context: Context,
        previous: Method | None,
    ) -> None:
        old = previous.domains if isinstance(previous, Nouns) else {}
        self.domains: dict[str, DomainThemes] = {}
        for name, rows in distinct(unlabelled).groupby("domain"):
            themes = old[str(name)].themes if name in old else []
            keys = {term: theme.key for theme in themes for term in theme.terms}
            self.domains[str(name)] = self._fit_domain(rows[:MAX_REVIEWS], keys, context)

    def predict(self, reviews: pd.DataFrame, request: Request) -> pd.DataFrame:
        options = cast(ThemeSettings, request.options)
        self._warn_of_unknown(options)
        mentions = find_mentions(reviews, self.themes_of, options)
        p_positive, confidence = self.judge(mentions, request).round(DECIMALS).T
        named = np.where(p_positive >= 0.5, "positive", "negative")
        judged = mentions.drop(columns="sentences").assign(p_positive=p_positive, sentiment=named)
        # A review of one sentence has no story to tell: what it mentions is why it was written.
        is_terse = judged["review_id"].isin(
            reviews["review_id"][reviews["sentences"].map(len) == 1]
        )
        kept: pd.DataFrame = judged[is_terse | (confidence >= options.min_confidence)]
        return kept

    def facts(self) -> dict[str, Any]:
        themes = ((name, theme) for name, each in self.domains.items() for theme in each.themes)
        return {"themes": {theme_id(domain, theme.key): theme.name for domain, theme in themes}}

    def state(self) -> State:
        return State(values={"domains": {k: v.model_dump() for k, v in self.domains.items()}})

    def restore(self, state: State) -> None:
        saved = state.values["domains"].items()
        self.domains = {name: DomainThemes.model_validate(each) for name, each in saved}

    def _warn_of_unknown(self, options: ThemeSettings) -> None:
        """No error, since a theme may come or go with the data."""
        ids = self.facts()["themes"]
        known = {*ids, *ids.values(), *options.seeds}
        known |= {theme_id(domain, name) for domain in self.domains for name in options.seeds}
        named = {*options.names, *options.hide, *options.merge, *chain(*options.merge.values())}
        if unknown := sorted(named - known):
            log.warning("The settings name themes that were not found: %s", ", ".join(unknown))

    def _fit_domain(
        self, reviews: pd.DataFrame, previous: Mapping[str, str], context: Context
    ) -> DomainThemes:
        read = list(read_reviews(reviews, "clauses"))
        censuses = {language: Census() for language in sorted({each.language for each, _ in read})}
        for review, clauses in read:
            censuses[review.language].add(review.item_id, clauses)
        item_names = {review.item_id: review.item_name for review, _ in read}
        products = Products.learn(
            list(censuses.values()), str(reviews["domain"].iloc[0]), item_names
        )

        themes: list[Theme] = []
        for language, census in censuses.items():
            readings = []
            for review, clauses in read:
                if review.language == language:
                    own = products.own_words(review.item_id, review.item_name)
                    readings.append(Reading(list(products.about_the_item(clauses, own)), own))
            themes += self.discovery(language, readings, census, context).themes(previous)
        ordered = sorted(themes, key=lambda theme: (-theme.reviews, theme.key))
        return DomainThemes(themes=ordered, products=products)
