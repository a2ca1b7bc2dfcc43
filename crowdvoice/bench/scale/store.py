"""A seeded store of any size: distinct reviews of about 50 words, made of real sentences."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from crowdvoice.bench.fitting import read_reviews
from crowdvoice.core.ragged import edges_of, owners
from crowdvoice.core.text import sentence_spans
from crowdvoice.core.workspace import PathLike
from crowdvoice.models.state import Array

DATA_SETS = ("amazon-2018", "amazon-devices")
ITEMS, ROWS_A_BATCH = 2000, 50_000
MIN_SENTENCE_WORDS, MAX_SENTENCE_WORDS = 4, 40
# With three sentences or more, two reviews are hardly ever the same.
MIN_SENTENCES, MEAN_WORDS = 3, 50
MIN_POOL = 100
FIRST_DAY, DAYS = "2021-01-01", 4 * 365
REVIEWS_AN_AUTHOR = 3


@dataclass(frozen=True)
class Generator:
    """A review's sentences and title come from real reviews of its domain and its stars.

    `sentences` has those columns, each `text`, and its review's `title`.
    """

    sentences: pd.DataFrame
    items: int = ITEMS

    @classmethod
    def from_data_sets(cls, mirror: PathLike | None) -> "Generator":
        tables = (read_reviews(name, mirror) for name in DATA_SETS)
        return cls.from_reviews(pd.concat(tables, ignore_index=True))

    @classmethod
    def from_reviews(cls, reviews: pd.DataFrame, items: int = ITEMS) -> "Generator":
        real = reviews.dropna(subset=["text", "rating"])
        cut = [[text[a:b] for a, b in sentence_spans(text, "en")] for text in real["text"]]
        rows = (
            real[["domain", "rating", "title"]]
            .assign(text=pd.Series(cut, real.index))
            .explode("text")
            .dropna()
        )
        words = rows["text"].str.count(r"\S+")
        # Without its full stop, a sentence would run into the next.
        is_whole = rows["text"].str.endswith((".", "!", "?"))
        rows = rows.assign(words=words)[
            words.between(MIN_SENTENCE_WORDS, MAX_SENTENCE_WORDS) & is_whole
        ]
        rows = rows.drop_duplicates("text").astype({"text": str})
        rows = rows[rows.groupby(["domain", "rating"])["text"].transform("size") >= MIN_POOL]
        return cls(rows.sort_values(["domain", "rating"], ignore_index=True), items)

    def batches(self, rows: int, seed: int = 0) -> Iterator[pd.DataFrame]:
        """The nth largest item has 1/n of the largest's reviews. Each seed has ids of its own.

        Whole batches are the same however many rows follow them.
        """
        sizes = 1 / np.arange(1, self.items + 1)
        domains = self.sentences["domain"].to_numpy()
        domain_of = domains[np.random.default_rng(0).integers(len(domains), size=self.items)]
        for start in range(0, rows, ROWS_A_BATCH):
            draw, count = np.random.default_rng([seed, start]), min(ROWS_A_BATCH, rows - start)
            items = draw.choice(self.items, count, p=sizes / sizes.sum())
            days = pd.to_timedelta(draw.integers(DAYS, size=count), "D")
            authors = draw.integers(1 + (start + count) // REVIEWS_AN_AUTHOR, size=count)
            yield self._written(domain_of[items], draw).assign(
                review_id=[f"{seed}-{number}" for number in range(start, start + count)],
                item_id=[f"item-{item}" for item in items],
                author=[f"author-{author}" for author in authors],
                posted_at=pd.Timestamp(FIRST_DAY) + days,
                rating_max=5,
            )

    def _written(self, domains: Array, draw: np.random.Generator) -> pd.DataFrame:
        pool = self.sentences
        names = pool["domain"].to_numpy()
        bounds = {name: np.flatnonzero(names == name)[[0, -1]] for name in set(domains)}
        low, high = np.array([bounds[name] for name in domains]).T
        models = draw.integers(low, high + 1)
        kind = pool.groupby(["domain", "rating"]).ngroup().to_numpy()
        kinds = edges_of(np.bincount(kind))
        more = max(MEAN_WORDS / pool["words"].mean() - MIN_SENTENCES, 0)
        edges = edges_of(MIN_SENTENCES + draw.poisson(more, len(domains)))
        own = kind[models][owners(edges)]
        picked = pa.array(pool["text"].to_numpy()[draw.integers(kinds[own], kinds[own + 1])])
        texts = pc.binary_join(pa.ListArray.from_arrays(edges, picked), " ")
        reviews: pd.DataFrame = pool.iloc[models][["domain", "rating", "title"]].reset_index(
            drop=True
        )
        return reviews.assign(text=texts.to_pandas())
