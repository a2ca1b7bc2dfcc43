"""Reranks a review's draft headlines by how well each one's opinions agree with the review."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np
import pandas as pd

from crowdvoice.config.section import Section
from crowdvoice.core.ragged import edges_of, owners
from crowdvoice.models.catalogue import CAPABILITIES
from crowdvoice.models.encoders.encoder import FAST
from crowdvoice.models.headline.guard import Proposal
from crowdvoice.models.interface import Method
from crowdvoice.models.model import fit_model
from crowdvoice.models.nlp.lexicon import token_scores
from crowdvoice.models.nlp.opinions import DECISIVE_ODDS, review_log_odds, tones_of
from crowdvoice.models.nlp.tokens import Tokens
from crowdvoice.models.state import Array, State
from crowdvoice.models.training.context import Context, Request

SENTIMENT = CAPABILITIES["sentiment"]
# The log odds that a draft has its review's sentiment, if all of it is an opinion of that side.
AGREEING_ODDS = 4.0
# Words of the other side mislead more than those of the review's own side help.
OPPOSED_WEIGHT = 2.0
# A headline may spell these otherwise than its review does. İ would grow in lower case.
_SAME_MARKS = list(zip("’，,\nİ", "'   i", strict=True))


@dataclass(frozen=True)
class Drafts:
    """Review n has the drafts from edge n up to edge n + 1, best first.

    Attributes:
        quote: gives a draft by its number. Few drafts are ever spelt out.
        merits: in log odds.
        starts, ends: offsets into the review's text, both 0 for a draft that is no part of it.
        word_scores: by the word lists.
    """

    edges: Array
    quote: Callable[[int], str]
    merits: Array
    starts: Array
    ends: Array
    word_scores: Array

    @classmethod
    def of(cls, merits: Sequence[Mapping[str, float]], reviews: pd.DataFrame) -> "Drafts":
        """From each review's drafts with their merits."""
        drafts = [draft for own in merits for draft in own]
        texts = zip(map(_plain, reviews["text"].tolist()), merits, strict=True)
        starts = np.array([text.find(_plain(draft)) for text, own in texts for draft in own], int)
        return cls(
            edges_of(list(map(len, merits))),
            drafts.__getitem__,
            np.array([merit for own in merits for merit in own.values()], float),
            starts.clip(min=0),
            np.where(starts >= 0, starts + np.fromiter(map(len, drafts), int), 0),
            token_scores(Tokens.of_texts(drafts)),
        )


class RerankerSettings(Section):
    sentiment: Literal["adapted", "tfidf", "lexicon"] = "adapted"
    """The sentiment method that gives the review its sentiment: adapted, tfidf or lexicon."""


@dataclass(frozen=True)
class Reranker:
    """One that `is_quick` asks its `method` only about the reviews whose opinions leave doubt."""

    method: Method
    is_quick: bool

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
        return cls(model.method, context.encoder == FAST)

    def positives(self, reviews: pd.DataFrame, request: Request) -> Array:
        """By the likelier side. Sentiment's own cut would give many happy reviews a sour title."""
        log_odds = review_log_odds(reviews, request.upstream)
        positives, is_open = log_odds > 0, ~(self.is_quick & (np.abs(log_odds) >= DECISIVE_ODDS))
        if is_open.any():
            found = self.method.predict(reviews[is_open], request)
            positives[is_open] = found["p_positive"].fillna(1) >= 0.5
        return positives

    def agreeing_first(
        self, reviews: pd.DataFrame, drafts: Drafts, positives: Array, request: Request
    ) -> list[Proposal]:
        """Adds to each draft's merit the log odds that it has its review's sentiment."""
        review = owners(drafts.edges)
        totals = drafts.merits + AGREEING_ODDS * _agreements(reviews, drafts, positives, request)
        order = best_first(review, totals).tolist()
        found = zip(pairwise(drafts.edges.tolist()), positives.tolist(), strict=True)
        return [Proposal(map(drafts.quote, order[first:end]), side) for (first, end), side in found]

    def state(self) -> State:
        return self.method.state().under("reader") | State(values={"is_quick": self.is_quick})

    @classmethod
    def from_state(cls, settings: RerankerSettings, state: State) -> "Reranker":
        kind = SENTIMENT.method_class(settings.sentiment)
        method = kind(kind.Settings())
        method.restore(state.part("reader"))
        return cls(method, state.values.get("is_quick", False))


def best_first(reviews: Array, merits: Array) -> Array:
    """The order by review, and then by merit."""
    # Complex numbers sort by their real part first. `lexsort` cannot use that reviews are in order.
    return np.argsort(reviews - 1j * merits, kind="stable")


def _agreements(reviews: pd.DataFrame, drafts: Drafts, positives: Array, request: Request) -> Array:
    """By the opinions that each draft quotes. The word lists add that it says so in plain words."""
    review, places = owners(drafts.edges), {"start": drafts.starts, "end": drafts.ends}
    spans = pd.DataFrame(
        {"review_id": reviews["review_id"].array.take(review), "field": "text", **places}
    )
    tone, is_positive = tones_of(spans, request.upstream), positives[review]
    own, opposed = np.where(
        is_positive, [tone.positive, tone.negative], [tone.negative, tone.positive]
    )
    by_opinions = (own - OPPOSED_WEIGHT * opposed) * tone.covered
    by_words = drafts.word_scores.clip(-1, 1)
    agreements: Array = by_opinions + np.where(is_positive, by_words, -by_words)
    return agreements


def _plain(text: str) -> str:
    """As long as the text, so that a place in it is a place in the review."""
    # `translate` takes many times as long.
    for mark, plain in _SAME_MARKS:
        text = text.replace(mark, plain)
    return text.lower()
