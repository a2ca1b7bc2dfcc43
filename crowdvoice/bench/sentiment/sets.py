"""The three sets that sentiment is measured on. Each has four domains, and body text only."""

from dataclasses import dataclass

import pandas as pd

from crowdvoice.bench.fitting import read_reviews
from crowdvoice.core.parquet import to_frame
from crowdvoice.core.preparation import prepare_reviews
from crowdvoice.core.workspace import PathLike
from crowdvoice.datasets.catalog import download
from crowdvoice.datasets.recipes import read_skytrax_verdicts
from crowdvoice.readers.tables import read_table

# Before this, "recommended" often contradicts the rating and the text.
SKYTRAX_FROM = "2012-01-01"
SHOPPING_DOMAINS = ("书籍", "计算机", "酒店", "衣服")
SHOPPING_A_CLASS = 1000


@dataclass(frozen=True)
class DomainSet:
    """`more_text` has no labels. The word vectors, the paper's method and its rivals read it."""

    name: str
    reviews: pd.DataFrame
    more_text: pd.DataFrame


def load_blitzer(mirror: PathLike | None) -> DomainSet:
    more = prepare_reviews(read_reviews("blitzer-unlabelled", mirror))
    return DomainSet("blitzer", prepare_reviews(read_reviews("blitzer", mirror)), more)


def load_skytrax(mirror: PathLike | None) -> DomainSet:
    """The label is "recommended" as published, even where the rating contradicts it."""
    rows = to_frame(read_table(read_skytrax_verdicts(download("skytrax", mirror))))
    reviews = prepare_reviews(rows[(rows["posted_at"] >= SKYTRAX_FROM) & rows["label"].notna()])
    return DomainSet("skytrax", reviews, reviews[:0])


def load_shopping(mirror: PathLike | None) -> DomainSet:
    rows = read_reviews("zh-shopping", mirror)
    chosen = rows[rows["domain"].isin(SHOPPING_DOMAINS)]
    reviews = prepare_reviews(chosen.groupby(["domain", "label"]).head(SHOPPING_A_CLASS))
    return DomainSet("zh-shopping", reviews, reviews[:0])
