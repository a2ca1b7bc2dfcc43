"""The base of the methods that know themes by their words, and find no points."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any, cast

import numpy as np
import pandas as pd
from scipy.special import expit

from crowdvoice.core.language import SUPPORTED_LANGUAGES
from crowdvoice.core.progress import track
from crowdvoice.models.interface import Method
from crowdvoice.models.nlp.clauses import read_clauses
from crowdvoice.models.nlp.opinions import review_log_odds, tones_of
from crowdvoice.models.nlp.tokens import Tokens
from crowdvoice.models.state import Array, State
from crowdvoice.models.themes.baselines.discovery import Discovery, TrainingText
from crowdvoice.models.themes.baselines.mentions import find_mentions
from crowdvoice.models.themes.baselines.noun_statistics import NounStatistics
from crowdvoice.models.themes.baselines.products import ItemWords, Products
from crowdvoice.models.themes.baselines.theme import DomainThemes, Theme
from crowdvoice.models.themes.capability import Themes
from crowdvoice.models.themes.labels import theme_id, warn_of_unknown
from crowdvoice.models.themes.settings import ThemeSettings
from crowdvoice.models.training.context import Context, Request
from crowdvoice.models.training.rows import distinct, in_batches

# A domain's themes are found in this many of its reviews.
MAX_REVIEWS = 20_000
DECIMALS = 4
# How often a term that is not firm is about its theme, as against one that is.
DOUBTFUL_TERM = 0.8


class ThemeFinder(Method):
    @abstractmethod
    def discovery(
        self, language: str, text: TrainingText, statistics: NounStatistics, context: Context
    ) -> Discovery: ...

    def themes_of(self, domain: str) -> DomainThemes:
        return self.domains.get(domain) or DomainThemes(themes=[])

    def fit(
        self,
        labelled: pd.DataFrame,
        unlabelled: pd.DataFrame,
        context: Context,
        previous: Method | None,
    ) -> None:
        old = previous.domains if isinstance(previous, ThemeFinder) else {}
        self.domains: dict[str, DomainThemes] = {}
        for name, rows in distinct(unlabelled).groupby("domain"):
            themes = old[str(name)].themes if name in old else []
            keys = {term: theme.key for theme in themes for term in theme.terms}
            self.domains[str(name)] = self._fit_domain(rows[:MAX_REVIEWS], keys, context)

    def predict(self, reviews: pd.DataFrame, request: Request) -> pd.DataFrame:
        self._warn_of_unknown(cast(ThemeSettings, request.options))
        batches = track(in_batches(reviews), "themes")
        return pd.concat(
            [self._predict_batch(each, request) for each in batches], ignore_index=True
        )

    def facts(self) -> dict[str, Any]:
        themes = ((name, theme) for name, each in self.domains.items() for theme in each.themes)
        return {"themes": {theme_id(domain, theme.key): theme.name for domain, theme in themes}}

    def state(self) -> State:
        return State(values={"domains": {k: v.model_dump() for k, v in self.domains.items()}})

    def restore(self, state: State) -> None:
        saved = state.values["domains"].items()
        self.domains = {name: DomainThemes.model_validate(each) for name, each in saved}

    def _predict_batch(self, reviews: pd.DataFrame, request: Request) -> pd.DataFrame:
        options = cast(ThemeSettings, request.options)
        mentions = find_mentions(reviews, self.themes_of, options)
        p_positive, confidence = _judge(mentions, request).round(DECIMALS)
        named = np.where(p_positive >= 0.5, "positive", "negative")
        judged = mentions.assign(p_positive=p_positive, sentiment=named, is_request=False)
        judged = judged.assign(point_id=None, point=None, quotability=None)[Themes.schema.names]
        # A review of one sentence has no story to tell: what it judges is why it was written.
        is_sure = (confidence >= options.min_confidence) | (mentions["is_terse"] & (confidence > 0))
        kept: pd.DataFrame = judged[is_sure]
        return kept

    def _warn_of_unknown(self, options: ThemeSettings) -> None:
        ids = self.facts()["themes"]
        seeded = (theme_id(domain, name) for domain in self.domains for name in options.seeds)
        warn_of_unknown([*ids, *ids.values(), *options.seeds, *seeded], options)

    def _fit_domain(
        self, reviews: pd.DataFrame, previous: Mapping[str, str], context: Context
    ) -> DomainThemes:
        rows = reviews[reviews["language"].isin(SUPPORTED_LANGUAGES)]
        parts = {str(language): part for language, part in rows.groupby("language")}
        clauses = {
            language: read_clauses(part, Tokens.of(part)) for language, part in parts.items()
        }
        by_language = {
            language: NounStatistics(clauses[language], part["item_id"].tolist())
            for language, part in parts.items()
        }
        names = zip(rows["item_id"].tolist(), rows["item_name"].fillna("").tolist(), strict=True)
        domain = str(reviews["domain"].iloc[0])
        products = Products.learn(list(by_language.values()), domain, dict(names))

        themes: list[Theme] = []
        for language, statistics in by_language.items():
            items, read = ItemWords({domain: products}, parts[language]), clauses[language]
            text = TrainingText(read.take(items.about_the_item(read)), items)
            themes += self.discovery(language, text, statistics, context).themes(previous)
        ordered = sorted(themes, key=lambda theme: (-theme.reviews, theme.key))
        return DomainThemes(themes=ordered, products=products)


def _judge(mentions: pd.DataFrame, request: Request) -> Array:
    """Two rows: each mention's probability of being praise, and of being right and a verdict.

    One with no opinion in it, which only a `min_confidence` of 0 keeps, takes its review's side.
    """
    negative, positive, _ = tones_of(mentions, request.upstream)
    of_review = expit(np.nan_to_num(review_log_odds(mentions, request.upstream)))
    polar = negative + positive
    p_positive = np.divide(positive, polar, out=of_review, where=polar > 0)
    return np.array([p_positive, polar * np.where(mentions["is_firm"], 1, DOUBTFUL_TERM)])
