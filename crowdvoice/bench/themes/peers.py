"""The rows of the themes benchmark that are not our methods. Each gives a cluster for each row."""

from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

import pandas as pd
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer

from crowdvoice.models.encoders.encoder import Encoder
from crowdvoice.models.encoders.word_vectors import unit
from crowdvoice.models.training.context import Request

BERTOPIC_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"

Peer = Callable[[pd.DataFrame, int], Any]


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
        """Its defaults, but seeded, and with smaller clusters allowed so that it finds enough."""
        from bertopic import BERTopic
        from umap import UMAP

        reducer = UMAP(
            n_neighbors=15, n_components=5, min_dist=0, metric="cosine", random_state=seed
        )
        model = BERTopic(
            embedding_model=BERTOPIC_ENCODER,
            umap_model=reducer,
            min_topic_size=5,
            nr_topics=count + 1,
        )
        return model.fit_transform(list(rows["text"]))[0]

    found: dict[str, Peer] = {"TF-IDF k-means": by_words, "encoder k-means": by_encoder}
    return found | ({"BERTopic": by_bertopic} if find_spec("bertopic") else {})
