"""Ranks a review's phrases, and takes the best one that reads as the whole review does."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from crowdvoice.core.language import SUPPORTED_LANGUAGES
from crowdvoice.models.headline.base import Headliner
from crowdvoice.models.headline.guard import Proposal
from crowdvoice.models.headline.phrase.features import FeatureTables
from crowdvoice.models.headline.phrase.scorer import Scorer, built_in_scorer
from crowdvoice.models.headline.reranker import Drafts, Reranker, RerankerSettings
from crowdvoice.models.headline.titles import titled_rows
from crowdvoice.models.interface import Method
from crowdvoice.models.nlp.lexicon import contradicting, lexicon_scores
from crowdvoice.models.nlp.lines import Lines
from crowdvoice.models.nlp.tokens import Tokens
from crowdvoice.models.state import Array, State
from crowdvoice.models.training.context import Context, Request
from crowdvoice.models.training.rows import in_turns, language_of

# It bounds time and memory; domains take turns.
MAX_TITLES = 15_000
DRAFTS = 6
# What a whole unit of ROUGE-1 F1 is worth, in log odds of agreeing with the review's sentiment.
ROUGE_WEIGHT = 33.0


class PhraseSettings(RerankerSettings):
    """The default method, which picks a phrase of the review."""


class BestPhrase(Headliner):
    Settings = PhraseSettings

    def fit(
        self,
        labelled: pd.DataFrame,
        unlabelled: pd.DataFrame,
        context: Context,
        previous: Method | None,
    ) -> None:
        self.reranker = Reranker.fit(self.settings, labelled, unlabelled, context)
        titled = titled_rows(labelled)
        self.titles, self.scorers = 0, {}
        for language in SUPPORTED_LANGUAGES:
            scorer = built_in_scorer(language)
            rows = in_turns(titled[titled["language"] == language], ["domain"], MAX_TITLES)
            if examples := training_tables(rows):
                scorer, self.titles = scorer.taught(*examples), self.titles + len(examples[1])
            # As it is saved, so that a loaded model predicts the same.
            self.scorers[language] = Scorer.from_json(scorer.as_json())

    def propose(self, reviews: pd.DataFrame, lines: Lines, request: Request) -> list[Proposal]:
        positives = self.reranker.positives(reviews, request)
        # From here on nothing reads the sentences, and they are slow to copy.
        reviews = reviews.drop(columns="sentences")
        proposals: dict[int, Proposal] = {}
        languages, has_words = language_of(reviews), _has_words(lines)
        for language, scorer in self.scorers.items():
            if (is_own := has_words & (languages == language)).any():
                drafts = _drafts(scorer, lines.only(is_own), positives[is_own], language)
                found = self.reranker.agreeing_first(
                    reviews[is_own], drafts, positives[is_own], request
                )
                proposals.update(zip(np.flatnonzero(is_own).tolist(), found, strict=True))
        return [proposals.get(at) or Proposal([], x) for at, x in enumerate(positives.tolist())]

    def facts(self) -> dict[str, Any]:
        return {"titles": self.titles, "encoders": self.reranker.method.facts().get("encoders", [])}

    def state(self) -> State:
        scorers = {language: scorer.as_json() for language, scorer in self.scorers.items()}
        return State(values={"titles": self.titles, "scorers": scorers}) | self.reranker.state()

    def restore(self, state: State) -> None:
        self.titles, self.reranker = (
            state.values["titles"],
            Reranker.from_state(self.settings, state),
        )
        self.scorers = {name: Scorer.from_json(x) for name, x in state.values["scorers"].items()}


def training_tables(titled: pd.DataFrame) -> tuple[FeatureTables, list[str]] | None:
    """The reviews' tables and their titles. With no label, the word lists give a review's side."""
    lines = Lines.of(titled)
    if not (is_kept := _has_words(lines)).any():
        return None
    rows = titled[is_kept]
    positives = np.where(rows["label"].isna(), lexicon_scores(rows) >= 0, rows["label"].fillna(0))
    return FeatureTables.of(lines.only(is_kept), positives.astype(bool)), rows["title"].tolist()


def _has_words(lines: Lines) -> Array:
    return np.bincount(lines.tokens.review, lines.is_word, lines.tokens.review_count) > 0


def _drafts(scorer: Scorer, lines: Lines, positives: Array, language: str) -> Drafts:
    """For each review, its best distinct phrases that do not contradict it."""
    tables = FeatureTables.of(lines, positives)
    spans, reviews = tables.spans, tables.phrases["review"].to_numpy()
    merits = ROUGE_WEIGHT * scorer.scores(tables)
    is_opposed = contradicting(lines.tokens.spans(spans.first, spans.end), positives[reviews])
    ranked = np.lexsort((-merits, reviews))
    ranked = ranked[~is_opposed[ranked]]
    edges = np.searchsorted(reviews[ranked], np.arange(len(positives) + 1))
    places, texts = _first_distinct(lines.quoter(spans.first[ranked], spans.end[ranked]), edges)
    chosen = ranked[places]
    # Jieba may cut a phrase otherwise when it stands alone, and its spaces have become commas.
    if language == "zh":
        tokens = Tokens.of_texts(texts)
    else:
        tokens = lines.tokens.spans(spans.first[chosen], spans.end[chosen])
    return Drafts(np.searchsorted(places, edges), texts, merits[chosen], tokens)


def _first_distinct(quote: Callable[[int], str], edges: Array) -> tuple[list[int], list[str]]:
    """From each run of phrases, the places and the texts of its drafts."""
    places: list[int] = []
    texts: list[str] = []
    for first, end in pairwise(edges.tolist()):
        own: dict[str, int] = {}
        for at in range(first, end):
            own.setdefault(quote(at), at)
            if len(own) == DRAFTS:
                break
        places += own.values()
        texts += own
    return places, texts
