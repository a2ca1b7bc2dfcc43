"""The rows of the themes benchmark that are not our methods. Each gives a cluster for each row."""

from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

import pandas as pd
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer

from crowdvoice.models.encoders.encoder import Encoder, choose_encoder
from crowdvoice.models.encoders.word_vectors import unit
from crowdvoice.models.training.context import Context, Request

BERTOPIC_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"

# BERTopic groups at most so many of a file's complaints.
MOST_COMPLAINTS = 6000

Peer = Callable[[pd.DataFrame, int], Any]


def bertopic_of(
    complaints: pd.DataFrame, labelled: pd.Index, context: Context
) -> pd.DataFrame | None:
    """The reader's complaints with their topic as `group`. Those of `labelled` reviews all count.

    It has the multilingual encoder that ours starts from. None without the `bench` extra.
    """
    if not find_spec("bertopic"):
        return None
    shuffled = complaints.sample(frac=1, random_state=0)
    order = (~shuffled["review_id"].isin(labelled)).to_numpy().argsort(kind="stable")
    rows, encoder = shuffled.iloc[order[:MOST_COMPLAINTS]], choose_encoder(context, "zh")
    vectors = encoder.topics(encoder.encode(rows, context.request))
    topics = _bertopic(seed=0).fit_transform(list(rows["text"]), vectors)[0]
    return rows.assign(group=topics).query("group >= 0")


def _bertopic(seed: int, **settings: Any) -> Any:
    """Its defaults, but seeded."""
    from bertopic import BERTopic
    from umap import UMAP

    reducer = UMAP(n_neighbors=15, n_components=5, min_dist=0, metric="cosine", random_state=seed)
    return BERTopic(embedding_model=BERTOPIC_ENCODER, umap_model=reducer, **settings)


def peers(count: int, encoder: Encoder, request: Request) -> dict[str, Peer]:
    """By name, from rows and a seed. BERTopic needs the `bench` extra."""

    def k_means(vectors: Any, seed: int) -> Any:
        return KMeans(count, n_init=10, random_state=seed).fit_predict(vectors)

    def by_words(rows: pd.DataFrame, seed: int) -> Any:
        return k_means(TfidfVectorizer(stop_words="english").fit_transform(rows["text"]), seed)

    def by_encoder(rows: pd.DataFrame, seed: int) -> Any:
        vectors = encoder.topics(encoder.encode(rows, request))
        return k_means(unit(vectors - vectors.mean(axis=0)), seed)

    def by_bertopic(rows: pd.DataFrame, seed: int) -> Any:
        """Smaller clusters are allowed, so that it finds enough."""
        model = _bertopic(seed, min_topic_size=5, nr_topics=count + 1)
        return model.fit_transform(list(rows["text"]))[0]

    found: dict[str, Peer] = {"TF-IDF k-means": by_words, "encoder k-means": by_encoder}
    return found | ({"BERTopic": by_bertopic} if find_spec("bertopic") else {})
