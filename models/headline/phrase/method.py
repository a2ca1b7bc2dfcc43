"""Ranks a review's phrases, and takes the best one that reads as the whole review does."""

from typing import Any

import numpy as np
import pandas as pd

from crowdvoice.core.language import SUPPORTED_LANGUAGES
from crowdvoice.models.headline.base import Headliner
from crowdvoice.models.headline.guard import Proposal, contradicts
from crowdvoice.models.headline.phrase.scorer import Scorer, built_in_scorer
from crowdvoice.models.headline.phrase.tables import Tables, has_words, quote
from crowdvoice.models.headline.reader import Drafts, Reader, ReaderSettings
from crowdvoice.models.headline.titles import titled_rows
from crowdvoice.models.headline.wording import Line, lines_of
from crowdvoice.models.interface import Method
from crowdvoice.models.sentiment.lexicon import lexicon_scores
from crowdvoice.models.sentiment.rows import in_turns, language_of
from crowdvoice.models.state import State
from crowdvoice.models.training import Context, Request

# It bounds time and memory; domains take turns.
MAX_TITLES = 15_000
DRAFTS = 6
# What a whole unit of ROUGE-1 F1 is worth, in log odds of agreeing with the review's sentiment.
ROUGE_WEIGHT = 33.0


class PhraseSettings(ReaderSettings):
    """Our best method."""


class BestPhrase(Headliner):
    Settings = PhraseSettings

    def fit(
        self,
        labelled: pd.DataFrame,
        unlabelled: pd.DataFrame,
        context: Context,
        previous: Method | None,
    ) -> None:
        self.reader = Reader.fit(self.settings, labelled, unlabelled, context)
        titled = titled_rows(labelled)
        self.titles, self.scorers = 0, {}
        for language in SUPPORTED_LANGUAGES:
            scorer = built_in_scorer(language)
            rows = in_turns(titled[titled["language"] == language], ["domain"], MAX_TITLES)
            if lessons := training_tables(rows):
                scorer, self.titles = scorer.taught(*lessons), self.titles + len(lessons[1])
            # As it is saved, so that a loaded model predicts the same.
            self.scorers[language] = Scorer.from_json(scorer.as_json())

    def propose(
        self, reviews: pd.DataFrame, lines: list[list[Line]], request: Request
    ) -> list[Proposal]:
        positives = self.reader.positives(reviews, request)
        drafts: list[Drafts] = [{} for _ in lines]
        languages = np.where(list(map(has_words, lines)), language_of(reviews), "")
        for language, scorer in self.scorers.items():
            if places := np.flatnonzero(languages == language).tolist():
                tables = Tables.of([lines[at] for at in places], [positives[at] for at in places])
                scored = tables.phrases.assign(merit=ROUGE_WEIGHT * scorer.scores(tables))
                ranked = scored.sort_values("merit", ascending=False, kind="stable")
                for review, line, phrase, _, merit in ranked.itertuples(index=False):
                    at = places[review]
                    _add_draft(drafts[at], line, phrase, merit, positives[at])
        return self.reader.agreeing_first(reviews, drafts, positives, request)

    def facts(self) -> dict[str, Any]:
        return {"titles": self.titles, "encoders": self.reader.method.facts().get("encoders", [])}

    def state(self) -> State:
        scorers = {language: scorer.as_json() for language, scorer in self.scorers.items()}
        return State(values={"titles": self.titles, "scorers": scorers}) | self.reader.state()

    def restore(self, state: State) -> None:
        self.titles, self.reader = state.values["titles"], Reader.from_state(self.settings, state)
        self.scorers = {name: Scorer.from_json(x) for name, x in state.values["scorers"].items()}


def training_tables(titled: pd.DataFrame) -> tuple[Tables, list[str]] | None:
    """The reviews' tables and their titles. With no label, the word lists give a review's side."""
    lines = lines_of(titled)
    if not (kept := [at for at, own in enumerate(lines) if has_words(own)]):
        return None
    rows = titled.iloc[kept]
    positives = np.where(rows["label"].isna(), lexicon_scores(rows) >= 0, rows["label"].fillna(0))
    tables = Tables.of([lines[at] for at in kept], positives.astype(bool).tolist())
    return tables, rows["title"].tolist()


def _add_draft(drafts: Drafts, line: Line, phrase: Any, merit: float, is_positive: bool) -> None:
    if len(drafts) < DRAFTS:
        draft = quote(line, phrase)
        if draft not in drafts and not contradicts(draft, is_positive):
            drafts[draft] = merit
