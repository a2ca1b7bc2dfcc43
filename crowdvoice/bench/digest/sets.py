"""The digest benchmarks' items with their human summaries, and how methods are fitted on them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial

import pandas as pd

from crowdvoice.bench.fitting import System, context_for, request_for, word_vectors
from crowdvoice.core.preparation import prepare_reviews
from crowdvoice.core.schema import ITEM_KEY
from crowdvoice.core.workspace import PathLike
from crowdvoice.datasets.catalog import download
from crowdvoice.datasets.formats import read_summary_set
from crowdvoice.models.catalogue import CAPABILITIES
from crowdvoice.models.digest.references import SUMMARIES
from crowdvoice.models.digest.settings import DigestSettings
from crowdvoice.models.encoders.encoder import WORD2VEC
from crowdvoice.models.model import Model
from crowdvoice.models.needs import with_needs
from crowdvoice.models.nlp.rouge import mean_rouge
from crowdvoice.models.training.context import Request

DIGEST = CAPABILITIES["digest"]
TRAINING_FILES = ("copycat/dev", "fewsum/yelp/train", "fewsum/yelp/val")
TEST_FILES = ("copycat/test", "fewsum/yelp/test")
# The first two have the same products.
WHOLES = {
    "all of copycat": ("copycat/dev", "copycat/test"),
    "all of fewsum/amazon": ("fewsum/amazon/train", "fewsum/amazon/val", "fewsum/amazon/test"),
    "all of fewsum/yelp": ("fewsum/yelp/train", "fewsum/yelp/val", "fewsum/yelp/test"),
}

Digests = dict[str, list[str]]


@dataclass(frozen=True)
class SummarySet:
    reviews: pd.DataFrame
    references: dict[str, list[str]]

    def only(self, items: Collection[str]) -> "SummarySet":
        references = {item: self.references[item] for item in items}
        return SummarySet(self.reviews[self.reviews["item_id"].isin(references)], references)

    def sentences(self, item: str) -> list[str]:
        rows = self.reviews[self.reviews["item_id"] == item]
        pairs = zip(rows["text"], rows["sentences"], strict=True)
        return [text[each["start"] : each["end"]] for text, found in pairs for each in found]

    def digests(self, model: Model, options: DigestSettings) -> Digests:
        texts = dict(zip(self.reviews["review_id"], self.reviews["text"], strict=True))
        request = Request(options, self.upstream)
        return {
            row["item_id"]: [texts[s["review_id"]][s["start"] : s["end"]] for s in row["sentences"]]
            for row in model.predict(self.reviews, request).to_pylist()
        }

    @cached_property
    def upstream(self) -> Mapping[str, pd.DataFrame]:
        """As in `crowdvoice digest`, which downloads nothing."""
        context = context_for(
            request_for(DIGEST), partial(word_vectors, self.reviews), encoder=WORD2VEC
        )
        return with_needs(DIGEST, self.reviews, context).request.upstream

    def rouge(self, digests: Digests) -> dict[str, float]:
        joined = [" ".join(digests[item]) for item in self.references]
        return mean_rouge(joined, list(self.references.values()))


class Fitter:
    """Fits on one set. Only the supervised rivals read its summaries."""

    def __init__(self, training: SummarySet) -> None:
        self._reviews = reviews = training.reviews
        items = reviews[ITEM_KEY].drop_duplicates()
        self._summaries = items.assign(text=items["item_id"].map(training.references)).explode(
            "text"
        )
        self._vectors = cache(partial(word_vectors, reviews))

    def fit(self, system: System, options: DigestSettings, seed: int) -> Model:
        request = Request(options, upstream={SUMMARIES: self._summaries})
        context = context_for(request, lambda: self._vectors(seed), seed)
        return system.fit(DIGEST, self._reviews[:0], self._reviews, context)


def read_set(name: str, mirror: PathLike | None = None) -> SummarySet:
    data_set, _, file = name.partition("/")
    reviews, references = read_summary_set(download(data_set, mirror) / f"{file}.csv")
    return SummarySet(prepare_reviews(reviews), references)


def pooled(sets: Sequence[SummarySet]) -> SummarySet:
    references = {item: own for each in sets for item, own in each.references.items()}
    return SummarySet(pd.concat([each.reviews for each in sets], ignore_index=True), references)
