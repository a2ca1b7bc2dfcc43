"""Ranks a review's phrases, and takes the best one that reads as the whole review does."""

from typing import Any

import numpy as np
import pandas as pd

from crowdvoice.core.language import SUPPORTED_LANGUAGES
from crowdvoice.core.ragged import count_in, edges_of, ranges
from crowdvoice.models.headline.base import Headliner
from crowdvoice.models.headline.guard import Proposal
from crowdvoice.models.headline.phrase.features import FeatureTables
from crowdvoice.models.headline.phrase.scorer import Scorer, built_in_scorer
from crowdvoice.models.headline.phrase.shortlist import promising_lines
from crowdvoice.models.headline.reranker import Drafts, Reranker, RerankerSettings, best_first
from crowdvoice.models.headline.titles import titled_rows
from crowdvoice.models.interface import Method
from crowdvoice.models.nlp.lexicon import contradicting, lexicon_scores, token_scores
from crowdvoice.models.nlp.lines import Lines
from crowdvoice.models.nlp.phrases import Cut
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
        # From here on nothing reads the texts or the sentences, and they are slow to copy.
        reviews = reviews[["review_id", "language"]]
        proposals: dict[int, Proposal] = {}
        languages, has_words = language_of(reviews), _has_words(lines)
        for language, scorer in self.scorers.items():
            if not (is_open := has_words & (languages == language)).any():
                continue
            # A review that gets no draft is read again, whole and for any opening words.
            for is_last in (False, True):
                is_whole = is_last or not self.reranker.is_quick
                is_read = is_whole or promising_lines(scorer.rates, lines, positives)
                sides, places = positives[is_open], np.flatnonzero(is_open)
                drafts = _drafts(scorer, lines.only(is_open, is_read), sides, is_last)
                found = self.reranker.agreeing_first(reviews[is_open], drafts, sides, request)
                proposals.update(zip(places.tolist(), found, strict=True))
                is_open[places] = np.diff(drafts.edges) == 0
                if not is_open.any():
                    break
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
    edges = lines.tokens.sentence_edges[lines.tokens.review_edges]
    return count_in(lines.is_word, edges[:-1], edges[1:]) > 0


def _drafts(scorer: Scorer, lines: Lines, positives: Array, is_last: bool) -> Drafts:
    """For each review, its best phrases that do not contradict it.

    A line's bare opening may break off anywhere, so it is a draft only in the last try.
    """
    tables = FeatureTables.of(lines, positives)
    spans, reviews = tables.spans, tables.phrases["review"].to_numpy()
    merits = ROUGE_WEIGHT * scorer.scores(tables)
    word_scores = token_scores(lines.tokens.spans(spans.first, spans.end))
    is_fit = ~contradicting(word_scores, positives[reviews]) & (
        is_last | (spans.closing != Cut.ANYWHERE)
    )
    ranked = best_first(reviews, merits)
    ranked = ranked[is_fit[ranked]]
    edges = np.searchsorted(reviews[ranked], np.arange(len(positives) + 1))
    counts = np.diff(edges).clip(max=DRAFTS)
    chosen = ranked[ranges(edges[:-1], edges[:-1] + counts)]
    first, end = spans.first[chosen], spans.end[chosen]
    return Drafts(
        edges_of(counts),
        lines.quoter(first, end),
        merits[chosen],
        *lines.in_reviews(first, end),
        word_scores[chosen],
    )
