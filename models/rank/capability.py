"""The rank capability: its output, its methods, its measure and its promises."""

from collections.abc import Iterator
from statistics import fmean
from typing import ClassVar

import pandas as pd
import pyarrow as pa

from crowdvoice.core.preparation import distinct_texts
from crowdvoice.core.schema import ITEM_KEY
from crowdvoice.models.interface import Capability, Measurement, Predictor
from crowdvoice.models.rank.late import choose_companions, join_shares, place_late
from crowdvoice.models.rank.settings import RankSettings
from crowdvoice.models.rank.texts import HashedTexts

WITHHOLD_EVERY = 3
TOP = 3


class Rank(Capability):
    name = "rank"
    unit = "item"
    columns = (
        *ITEM_KEY,
        "review_id",
        "author_id",
        "posted_at",
        "language",
        "text_hash",
        "sentences",
    )
    schema = pa.schema(
        [
            ("domain", pa.string()),
            ("item_id", pa.string()),
            ("review_id", pa.string()),
            ("credibility", pa.float64()),
            ("rank", pa.int32()),
            ("is_noise", pa.bool_()),
        ]
    )
    Settings = RankSettings
    methods: ClassVar = {
        "consensus": "crowdvoice.models.rank.consensus:Consensus",
        "coverage": "crowdvoice.models.rank.baselines.simple:Coverage",
        "paper": "crowdvoice.models.rank.paper.method:CapsTruth",
        "bigru": "crowdvoice.models.rank.baselines.networks:BiGru",
        "cnn": "crowdvoice.models.rank.baselines.networks:CnnTruth",
        "nn": "crowdvoice.models.rank.baselines.networks:NnTruth",
        "crh": "crowdvoice.models.rank.baselines.crh:Crh",
        "mean": "crowdvoice.models.rank.baselines.mean:WeightedMean",
        "centroid": "crowdvoice.models.rank.baselines.simple:Centroid",
        "length": "crowdvoice.models.rank.baselines.simple:Length",
        "random": "crowdvoice.models.rank.baselines.simple:RandomRanker",
    }
    joins_shares = True
    baseline = "length"
    measure_name = "overlap of an item's top three reviews with its withheld reviews (F1)"

    def measure(self, predict: Predictor, held_out: pd.DataFrame) -> Measurement:
        """How well the best of some of an item's reviews foretell the others' content words.

        Items with too few reviews to spare one are left out.
        """
        distinct = distinct_texts(held_out, ITEM_KEY)
        is_withheld = distinct.groupby(ITEM_KEY).cumcount() % WITHHOLD_EVERY == WITHHOLD_EVERY - 1
        ranked = predict(distinct[~is_withheld])
        top = _content_by_item(distinct.merge(ranked[ranked["rank"] <= TOP]))
        overlaps = [
            fmean(_f1(best, other) for best in top[key] for other in withheld)
            for key, withheld in _content_by_item(distinct[is_withheld]).items()
        ]
        score = 100 * fmean(overlaps or [0])
        figures = {"overlap": score, "noise": 100 * float(ranked["is_noise"].mean())}
        return Measurement(score, figures, len(overlaps))

    def find_faults(
        self, reviews: pd.DataFrame, output: pd.DataFrame, options: RankSettings
    ) -> list[str]:
        return list(_faults(reviews, output))

    def joined(self, shares: list[pd.DataFrame]) -> pd.DataFrame:
        return join_shares(shares)

    def companions(self, earlier: pd.DataFrame) -> "pd.Series[str]":
        return choose_companions(earlier)

    def with_late(self, earlier: pd.DataFrame, provisional: pd.DataFrame) -> pd.DataFrame:
        return place_late(earlier, provisional)


def _content_by_item(rows: pd.DataFrame) -> dict[object, list[set[int]]]:
    content = HashedTexts.of(rows).content
    groups = rows.groupby(ITEM_KEY).indices
    return {key: [set(content[int(row)].tolist()) for row in own] for key, own in groups.items()}


def _f1(first: set[int], second: set[int]) -> float:
    return 2 * len(first & second) / max(len(first) + len(second), 1)


def _faults(reviews: pd.DataFrame, output: pd.DataFrame) -> Iterator[str]:
    identity = [*ITEM_KEY, "review_id"]
    if sorted(output[identity].to_numpy().tolist()) != sorted(
        reviews[identity].to_numpy().tolist()
    ):
        yield "not exactly one row for each review"
    if not output["credibility"].between(0, 1).all():
        yield "a credibility that is not between 0 and 1"
    ordered = output.sort_values([*ITEM_KEY, "rank"])
    by_item = ordered.groupby(ITEM_KEY)
    if (ordered["rank"] != by_item.cumcount() + 1).any():
        yield "ranks that do not run from 1 to the item's number of reviews"
    if (ordered["is_noise"] != by_item["is_noise"].cummax()).any():
        yield "noise that does not rank last"
