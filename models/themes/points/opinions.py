"""The opinions that points are made of, with their words and their meanings."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from crowdvoice.core.ids import places_of
from crowdvoice.models.nlp.opinions import OPINIONS
from crowdvoice.models.nlp.spans import with_texts
from crowdvoice.models.state import Array
from crowdvoice.models.themes.meanings.vectors import Meanings
from crowdvoice.models.training.context import Request

# An opinion must be this likely to be concrete to make a point. Below the second it is a bare
# verdict, and has no theme either.
LEAST_CONCRETE, LEAST_FOR_A_THEME = 0.6, 0.3
# A request shows a lack, however kindly it is put.
REQUEST_CONFIDENCE = 0.8
# A noun says what an item is if this share of its bare verdicts judge that, and so many.
LEAST_NOUN_SHARE, LEAST_NOUN_USES = 0.1, 5


def opinions_of(reviews: pd.DataFrame, request: Request, min_confidence: float) -> pd.DataFrame:
    """The complaints, requests and praise, in the order of their reviews, with their `text`."""
    places = places_of(request.upstream[OPINIONS]["review_id"], reviews["review_id"])
    order = places.argsort(kind="stable")[(places < 0).sum() :]
    every = request.upstream[OPINIONS]
    sentiment, is_request = every["sentiment"], every["is_request"].to_numpy(bool)
    is_praise = (sentiment == "positive").to_numpy(bool) & ~is_request
    confidence = np.where(is_praise, every["p_positive"], every["p_negative"])
    confidence[is_request] = confidence[is_request].clip(min=REQUEST_CONFIDENCE)
    is_polar = (sentiment != "neutral").to_numpy(bool) | is_request
    kept = order[(is_polar & (confidence >= min_confidence))[order]]
    found = (
        every.take(kept)
        .reset_index(drop=True)
        .assign(
            domain=reviews["domain"].array.take(places[kept]),
            language=reviews["language"].array.take(places[kept]),
            is_praise=is_praise[kept],
            confidence=confidence[kept],
        )
    )
    return with_texts(found, reviews)


def _nouns_of_items(verdicts: pd.DataFrame) -> tuple[str, ...]:
    """A file may be called "export", but its verdicts still say "Great lamp"."""
    uses = verdicts.groupby(["item_id", verdicts["target"].str.lower()]).size()
    least = LEAST_NOUN_SHARE * uses.groupby("item_id").transform("sum")
    return tuple(uses.index[uses >= least.clip(lower=LEAST_NOUN_USES)].unique("target"))


@dataclass(frozen=True)
class Sample:
    """The opinions of some `reviews` of one domain, and apart from them the bare `verdicts`.

    The `nouns` say what its items are. `knows_negation` is said of the meanings' encoder.
    """

    reviews: pd.DataFrame
    table: pd.DataFrame
    meanings: Meanings
    verdicts: Meanings
    nouns: tuple[str, ...] = ()
    knows_negation: bool = False

    @classmethod
    def of(
        cls, reviews: pd.DataFrame, opinions: pd.DataFrame, meanings: Meanings, knows_negation: bool
    ) -> "Sample":
        is_bare = meanings.p_concrete < LEAST_FOR_A_THEME
        nouns = _nouns_of_items(opinions[is_bare])
        return cls(reviews, opinions, meanings, meanings[is_bare], nouns, knows_negation)[~is_bare]

    def __getitem__(self, is_kept: Array) -> "Sample":
        table = self.table[is_kept].reset_index(drop=True)
        return replace(self, table=table, meanings=self.meanings[is_kept])

    @property
    def is_praise(self) -> Array:
        return self.table["is_praise"].to_numpy(bool)

    @property
    def is_concrete(self) -> Array:
        return self.meanings.p_concrete >= LEAST_CONCRETE

    def reviews_of(self, labels: Array, count: int) -> Array:
        """How many distinct reviews have each label. -1 is none."""
        pairs = pd.DataFrame({"label": labels, "review": self.table["review_id"]}).drop_duplicates()
        return np.bincount(pairs["label"] + 1, minlength=count + 1)[1:]
