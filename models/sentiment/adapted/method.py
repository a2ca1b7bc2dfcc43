"""Our default: a review's opinions, and an adapter for English and for Chinese.

docs/methods/sentiment.md gives the steps.
"""

import logging
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from crowdvoice.core.ids import places_of
from crowdvoice.core.language import SUPPORTED_LANGUAGES
from crowdvoice.models.encoders.encoder import StaticEncoder
from crowdvoice.models.encoders.student import Student
from crowdvoice.models.interface import Method
from crowdvoice.models.nlp.opinions import DECISIVE_ODDS, review_log_odds
from crowdvoice.models.sentiment.adapted import encoders
from crowdvoice.models.sentiment.adapted.adapter import (
    ANY_OTHER,
    Adapter,
    fit_adapter,
    supervised_domains,
)
from crowdvoice.models.sentiment.base import PolarityMethod, SourceWeights
from crowdvoice.models.sentiment.calibration import positive_share, smoothed_share
from crowdvoice.models.sentiment.labels import labels_of, with_handfuls_pooled
from crowdvoice.models.state import Array, State
from crowdvoice.models.training.context import Context, Request
from crowdvoice.models.training.rows import distinct

log = logging.getLogger(__name__)

# The adapter's share of a verdict; the rest is the opinions'. It is weak if it has only word
# vectors, or under `MIN_TO_ADAPT` reviews. Both weights were tuned on development reviews.
STRONG_WEIGHT, WEAK_WEIGHT = 0.7, 0.35
# The adapter has its whole share from this many characters. A few words do not show a language.
SHORT_CHARACTERS, FULL_CHARACTERS = 20, 80
# A smaller domain is not adapted to, so that no review's result swings with a few others.
MIN_TO_ADAPT = 100
# A domain's share of positive reviews is judged by this many.
MAX_FOR_A_SHARE = 2000
# Neither side is taken to be rarer than this.
RAREST = 0.02
BY_OPINIONS = "its opinions"


class Adapted(PolarityMethod):
    """`shares` has each domain's share of positive reviews, where it is known."""

    def fit(
        self,
        labelled: pd.DataFrame,
        unlabelled: pd.DataFrame,
        context: Context,
        previous: Method | None,
    ) -> None:
        self.adapters: dict[str, Adapter] = {}
        self.weights: dict[str, float] = {}
        self.domains = sorted({*labelled["domain"], *unlabelled["domain"]})
        labelled, unlabelled = distinct(labelled), distinct(unlabelled)
        everything = pd.concat([labelled[unlabelled.columns], unlabelled], ignore_index=True)
        labelled = with_handfuls_pooled(labelled, unlabelled)
        self.encoders = {
            each: encoders.choose(context, each, _is_supervised(each, labelled, everything))
            for each in SUPPORTED_LANGUAGES
        }
        # The commonest last, so that its weights are those shown for a domain that has both.
        for language in everything["language"].value_counts().sort_index().sort_values().index:
            if language in SUPPORTED_LANGUAGES:
                taught, text = (x[x["language"] == language] for x in (labelled, unlabelled))
                if len(labelled) and taught.empty:
                    log.info(
                        "No labelled review is in %r, so built-in examples teach it.", language
                    )
                self._fit_language(language, taught, _in_large_domains(text), context.request)
        self.shares = self._shares(labelled, _in_large_domains(everything), context.request)

    def reads(self, reviews: pd.DataFrame) -> Array:
        return np.ones(len(reviews), bool)

    def cuts(self, reviews: pd.DataFrame) -> Array:
        """Its domain's share, so that a rare side is found as often as a common one."""
        places = places_of(reviews["domain"], list(self.shares))
        return np.array([*self.shares.values(), 0.5])[places]

    def probabilities(self, reviews: pd.DataFrame, request: Request) -> Array:
        log_odds = self._log_odds(reviews, request, self._quick_languages())
        found: Array = expit(log_odds + logit(self.cuts(reviews)))
        return found

    def source_weights(self) -> SourceWeights:
        found = {domain: {BY_OPINIONS: 1.0} for domain in self.domains}
        # A later language's weights replace an earlier one's, unless it never saw the domain.
        for is_own in (False, True):
            for language, adapter in self.adapters.items():
                share = self.weights[language]
                for domain in self.domains:
                    if sources := adapter.weights.get(domain if is_own else ANY_OTHER):
                        own = {name: share * weight for name, weight in sources.items()}
                        found[domain] = {BY_OPINIONS: 1 - share, **own}
        return found

    def facts(self) -> dict[str, Any]:
        return super().facts() | {
            "encoders": sorted({self.encoders[x].name for x in self.adapters})
        }

    def state(self) -> State:
        state = State(
            values={
                "languages": list(self.adapters),
                "shares": self.shares,
                "weights": self.weights,
                "domains": self.domains,
            }
        )
        for language, encoder in self.encoders.items():
            state |= encoder.state().under(f"{language} encoder")
        for language, adapter in self.adapters.items():
            state |= adapter.state().under(language)
        return state

    def restore(self, state: State) -> None:
        self.encoders = {
            each: encoders.restore(state.part(f"{each} encoder")) for each in SUPPORTED_LANGUAGES
        }
        self.adapters = {
            each: Adapter.from_state(state.part(each)) for each in state.values["languages"]
        }
        # A model of format 1 or 2 has none of these, and its heads hold its domains' shares.
        self.weights = state.values.get("weights", dict.fromkeys(self.adapters, STRONG_WEIGHT))
        self.shares, self.domains = state.values.get("shares", {}), state.values.get("domains", [])

    def _fit_language(
        self, language: str, labelled: pd.DataFrame, text: pd.DataFrame, request: Request
    ) -> None:
        encoder = self.encoders[language]
        self.adapters[language] = fit_adapter(language, labelled, text, encoder, request)
        is_weak = isinstance(encoder, StaticEncoder) or len(labelled) + len(text) < MIN_TO_ADAPT
        self.weights[language] = WEAK_WEIGHT if is_weak else STRONG_WEIGHT

    def _quick_languages(self) -> list[str]:
        """A student adds nothing to decisive opinions. That is measured only for English."""
        return ["en"] if isinstance(self.encoders["en"], Student) else []

    def _log_odds(
        self, reviews: pd.DataFrame, request: Request, quick: Collection[str] = ()
    ) -> Array:
        """As if half of each domain were positive. In `quick` languages, opinions may suffice."""
        log_odds = np.nan_to_num(review_log_odds(reviews, request.upstream))
        lengths = reviews["text"].str.len().to_numpy(float)
        for language, adapter in self.adapters.items():
            # A Chinese character says about as much as three letters.
            sizes = lengths * (3 if language == "zh" else 1)
            weights = np.interp(
                sizes, (SHORT_CHARACTERS, FULL_CHARACTERS), (0, self.weights[language])
            )
            if language in quick:
                weights[np.abs(log_odds) >= DECISIVE_ODDS] = 0
            if (is_own := (reviews["language"] == language).to_numpy() & (weights > 0)).any():
                rows = reviews[is_own]
                own = adapter.log_odds(rows, self.encoders[language].encode(rows, request))
                log_odds[is_own] += weights[is_own] * (own - log_odds[is_own])
        return log_odds

    def _shares(
        self, labelled: pd.DataFrame, text: pd.DataFrame, request: Request
    ) -> dict[str, float]:
        shares = {
            name: smoothed_share(labels_of(labelled[labelled["domain"] == name]))
            for name in supervised_domains(labelled)
        }
        rows = text[~text["domain"].isin(shares)].groupby("domain").head(MAX_FOR_A_SHARE)
        rows = rows[~np.isnan(review_log_odds(rows, request.upstream))]
        log_odds = self._log_odds(rows, request)
        for domain, at in rows.groupby("domain").indices.items():
            shares[str(domain)] = positive_share(log_odds[at])
        return {
            name: round(min(max(share, RAREST), 1 - RAREST), 3) for name, share in shares.items()
        }


def _is_supervised(language: str, labelled: pd.DataFrame, everything: pd.DataFrame) -> bool:
    taught, rows = (each[each["language"] == language] for each in (labelled, everything))
    is_taught = rows["domain"].isin(supervised_domains(taught))
    return len(taught) >= MIN_TO_ADAPT and bool(is_taught.all())


def _in_large_domains(reviews: pd.DataFrame) -> pd.DataFrame:
    return reviews[reviews.groupby("domain")["domain"].transform("size") >= MIN_TO_ADAPT]
