"""Our default: an adapter for each language. docs/sentiment.md gives the steps."""

import logging
from typing import Any

import numpy as np
import pandas as pd

from crowdvoice.core.language import SUPPORTED_LANGUAGES
from crowdvoice.models.encoders.encoder import choose_encoder, restore_encoder
from crowdvoice.models.interface import Method
from crowdvoice.models.sentiment.adapted.adapter import Adapter, fit_adapter
from crowdvoice.models.sentiment.base import PolarityMethod, SourceWeights
from crowdvoice.models.state import Array, State
from crowdvoice.models.training.context import Context, Request
from crowdvoice.models.training.rows import distinct, language_of

log = logging.getLogger(__name__)


class Adapted(PolarityMethod):
    def fit(
        self,
        labelled: pd.DataFrame,
        unlabelled: pd.DataFrame,
        context: Context,
        previous: Method | None,
    ) -> None:
        self.encoders = {each: choose_encoder(context, each) for each in SUPPORTED_LANGUAGES}
        self.adapters: dict[str, Adapter] = {}
        languages = pd.Series(np.concatenate([language_of(labelled), language_of(unlabelled)]))
        # The commonest last, so that its weights are those shown for a domain that has both.
        for language in map(str, languages.value_counts().sort_index().sort_values().index):
            if len(labelled) and language not in language_of(labelled):
                log.info("No labelled review is in %r, so built-in examples teach it.", language)
            # A text that cannot be read scores near 0, and would pass for a hump of its own.
            own = (distinct(rows[rows["language"] == language]) for rows in (labelled, unlabelled))
            self.adapters[language] = self._fit_language(language, *own, request=context.request)

    def probabilities(self, reviews: pd.DataFrame, request: Request) -> Array:
        probabilities, languages = np.zeros(len(reviews)), language_of(reviews)
        for language in map(str, np.unique(languages)):
            rows, none = reviews[languages == language], reviews[:0]
            # A language that training never saw is served by what is built in.
            adapter = self.adapters.get(language) or self._fit_language(
                language, none.assign(label=0), none, request=request
            )
            encodings = self.encoders[language].encode(rows, request)
            probabilities[languages == language] = adapter.probabilities(rows, encodings)
        return probabilities

    def source_weights(self) -> SourceWeights:
        return {k: v for adapter in self.adapters.values() for k, v in adapter.weights.items()}

    def facts(self) -> dict[str, Any]:
        return super().facts() | {
            "encoders": sorted({self.encoders[x].name for x in self.adapters})
        }

    def state(self) -> State:
        state = State(values={"languages": list(self.adapters)})
        for language, encoder in self.encoders.items():
            state |= encoder.state().under(f"{language} encoder")
        for language, adapter in self.adapters.items():
            state |= adapter.state().under(language)
        return state

    def restore(self, state: State) -> None:
        self.encoders = {
            each: restore_encoder(state.part(f"{each} encoder")) for each in SUPPORTED_LANGUAGES
        }
        self.adapters = {
            each: Adapter.from_state(state.part(each)) for each in state.values["languages"]
        }

    def _fit_language(
        self, language: str, labelled: pd.DataFrame, unlabelled: pd.DataFrame, *, request: Request
    ) -> Adapter:
        return fit_adapter(language, labelled, unlabelled, self.encoders[language], request)
