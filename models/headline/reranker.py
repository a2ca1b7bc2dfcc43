"""Reranks a review's draft headlines by a sentiment method, which reads the review and each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import logit

from crowdvoice.config.section import Section
from crowdvoice.core.hashing import hash_text
from crowdvoice.core.text import normalise
from crowdvoice.models.catalogue import CAPABILITIES
from crowdvoice.models.headline.guard import Proposal
from crowdvoice.models.interface import Method
from crowdvoice.models.model import fit_model
from crowdvoice.models.nlp.ragged import edges_of, owners
from crowdvoice.models.nlp.tokens import Tokens
from crowdvoice.models.state import Array, State
from crowdvoice.models.training.context import Context, Request

SENTIMENT = CAPABILITIES["sentiment"]
# Log odds past these, about a thousand to one, tell nothing more.
MAX_ODDS = 7.0


@dataclass(frozen=True)
class Drafts:
    """Review n has the drafts from edge n up to edge n + 1, best first.

    Attributes:
        merits: in log odds.
        tokens: each draft as a review of one sentence.
    """

    edges: Array
    texts: list[str]
    merits: Array
    tokens: Tokens

    @classmethod
    def of(cls, merits: Sequence[Mapping[str, float]]) -> "Drafts":
        """From each review's drafts with their merits."""
        texts = [text for own in merits for text in own]
        flat = np.array([merit for own in merits for merit in own.values()], float)
        return cls(edges_of(list(map(len, merits))), texts, flat, Tokens.of_texts(texts))


class RerankerSettings(Section):
    sentiment: Literal["adapted", "tfidf", "lexicon"] = "adapted"
    """The sentiment method that reads the review and its headline: adapted, tfidf or lexicon."""


@dataclass(frozen=True)
class Reranker:
    method: Method

    @classmethod
    def fit(
        cls,
        settings: RerankerSettings,
        labelled: pd.DataFrame,
        unlabelled: pd.DataFrame,
        context: Context,
    ) -> "Reranker":
        has_label = labelled["label"].notna()
        rest = pd.concat([labelled.loc[~has_label, unlabelled.columns], unlabelled])
        model = fit_model(SENTIMENT, settings.sentiment, labelled[has_label], rest, context)
        return cls(model.method)

    def positives(self, reviews: pd.DataFrame, request: Request) -> Array:
        return (self.method.predict(reviews, request)["sentiment"] == "positive").to_numpy()

    def agreeing_first(
        self, reviews: pd.DataFrame, drafts: Drafts, positives: Array, request: Request
    ) -> list[Proposal]:
        """Adds to each draft's merit the log odds that it has its review's sentiment.

        Drafts are read in order, and only while they could still come first.
        """
        counts, signs = np.diff(drafts.edges), np.where(positives, 1, -1)
        totals, best = np.full(len(drafts.texts), -np.inf), np.full(len(counts), -np.inf)
        others = reviews.drop(columns=["text", "text_hash", "sentences"], errors="ignore")
        for turn in range(counts.max(initial=0)):
            places = np.flatnonzero(counts > max(turn, 1))
            places = places[drafts.merits[drafts.edges[places] + turn] > best[places] - MAX_ODDS]
            if len(chosen := drafts.edges[places] + turn):
                odds = logit(self._read(others.iloc[places], drafts, chosen, request))
                totals[chosen] = (
                    odds.clip(-MAX_ODDS, MAX_ODDS) * signs[places] + drafts.merits[chosen]
                )
                best[places] = np.maximum(best[places], totals[chosen])
        texts = [drafts.texts[at] for at in np.lexsort((-totals, owners(drafts.edges))).tolist()]
        found = zip(pairwise(drafts.edges.tolist()), positives.tolist(), strict=True)
        return [Proposal(texts[first:end], is_positive) for (first, end), is_positive in found]

    def state(self) -> State:
        return self.method.state().under("reader")

    @classmethod
    def from_state(cls, settings: RerankerSettings, state: State) -> "Reranker":
        kind = SENTIMENT.method_class(settings.sentiment)
        method = kind(kind.Settings())
        method.restore(state.part("reader"))
        return cls(method)

    def _read(
        self, reviews: pd.DataFrame, drafts: Drafts, chosen: Array, request: Request
    ) -> Array:
        """Each chosen draft as if it were its review's whole body."""
        texts, edges = [drafts.texts[at] for at in chosen.tolist()], drafts.tokens.sentence_edges
        rows = reviews.assign(
            text=texts,
            text_hash=[hash_text(normalise(text)) for text in texts],
            sentences=drafts.tokens.spans(edges[chosen], edges[chosen + 1]).as_column(),
        )
        return self.method.predict(rows, request)["p_positive"].to_numpy()
