"""Whether points keep their ids, raise no false alarm, and notice a problem that was planted."""

import logging
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import gettempdir

import numpy as np
import pandas as pd

from crowdvoice.bench.fitting import context_for, request_for, word_vectors
from crowdvoice.bench.saved_runs import Row
from crowdvoice.bench.themes.own_sets import LABELS
from crowdvoice.config.stages import ReportSettings
from crowdvoice.core.database import open_database
from crowdvoice.core.hashing import hash_fraction
from crowdvoice.core.parquet import to_frame
from crowdvoice.core.preparation import prepare_reviews
from crowdvoice.core.schema import REVIEW_SCHEMA
from crowdvoice.models.catalogue import CAPABILITIES
from crowdvoice.models.model import Model, fit_model
from crowdvoice.models.needs import with_needs
from crowdvoice.models.training.context import Context
from crowdvoice.trends.changes import Trends
from crowdvoice.trends.costs import estimate_costs, ratings_of, scales_of
from crowdvoice.trends.periods import days_of
from crowdvoice.trends.reviews import Reviews

log = logging.getLogger(__name__)

THEMES = CAPABILITIES["themes"]
GROWTH, SHUFFLES = 0.1, 20
LATEST, PLANTED_SHARE = 300, 0.08
PLANTS = [line.split(" | ") for line in (LABELS / "planted.txt").read_text("utf-8").splitlines()]


@dataclass(frozen=True)
class Steadiness:
    reviews: pd.DataFrame
    context: Context

    @classmethod
    def of(cls, reviews: pd.DataFrame) -> "Steadiness":
        context = context_for(request_for(THEMES), lambda: word_vectors(reviews))
        return cls(reviews, with_needs(THEMES, reviews, context))

    def fit(self, rows: pd.DataFrame, previous: Model | None = None) -> tuple[Model, pd.DataFrame]:
        model = fit_model(THEMES, "points", rows[:0], rows, self.context, previous=previous)
        return model, to_frame(model.predict(rows, self.context.request))

    def rows(self, from_scratch: pd.DataFrame) -> Iterator[Row]:
        """`from_scratch` holds the mentions that a new model finds in all of the reviews."""
        reviews = self.reviews
        model, before = self.fit(
            reviews[reviews["review_id"].map(hash_fraction) < 1 / (1 + GROWTH)]
        )
        before, retrained = before.dropna(subset="point_id"), self.fit(reviews, model)[1]
        grown = to_frame(model.predict(reviews, self.context.request))
        for label, after in (("in a workspace", retrained), ("from scratch", from_scratch)):
            kept = before.merge(after, on=["review_id", "field", "start", "point_id"])
            yield _row(f"old opinions that keep their point id, {label}", len(kept), len(before))

        log.info("shuffled dates")
        alarms = 0
        for seed in range(SHUFFLES):
            dates = reviews["posted_at"].sample(frac=1, random_state=seed)
            shuffled = reviews.assign(posted_at=dates.array)
            latest = shuffled.nlargest(LATEST, "posted_at")
            # A point that is found in the latest reviews may fit them too well, and seem to rise.
            alarms += not self._refreshed(model, grown, latest, shuffled)[1].empty
        yield _row("runs on shuffled dates that report a change", alarms, SHUFFLES)

        log.info("planted problems")
        latest = reviews.nlargest(LATEST, "posted_at")
        model, earlier = self.fit(reviews.drop(latest.index))
        plants = enumerate(PLANTS)
        found = sum(self._notices(model, earlier, latest, each, seed) for seed, each in plants)
        yield _row("planted problems that a refresh reports", found, len(PLANTS))

    def _notices(
        self,
        champion: Model,
        earlier: pd.DataFrame,
        latest: pd.DataFrame,
        wordings: list[str],
        seed: int,
    ) -> bool:
        """Whether a point is reported to rise that half of the planted reviews make."""
        hosts = latest.sample(frac=PLANTED_SHARE, random_state=seed)
        added = pd.Series(np.resize(wordings, len(hosts)), hosts.index, dtype=str)
        texts = (hosts["text"] + "\n" + added).reindex(latest.index).fillna(latest["text"])
        rows = prepare_reviews(latest.assign(text=texts)[REVIEW_SCHEMA.names])
        mentions, changes = self._refreshed(champion, earlier, rows, self.reviews)
        risen = changes.loc[(changes["measure"] == "complaints") & (changes["direction"] == "up")]
        planted = mentions[mentions["review_id"].isin(hosts["review_id"])]
        sizes = planted.groupby("point_id")["review_id"].nunique()
        return bool(risen["point_id"].isin(sizes.index[sizes >= len(hosts) / 2]).any())

    def _refreshed(
        self, champion: Model, known: pd.DataFrame, latest: pd.DataFrame, every: pd.DataFrame
    ) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The latest reviews' mentions, and the changes. `known` are the champion's mentions."""
        request = with_needs(THEMES, latest, self.context).request
        model = replace(champion, method=copy(champion.method))
        others = every[~every["review_id"].isin(latest["review_id"])]
        if model.catch_up(latest, request):
            known = to_frame(model.predict(others, self.context.request))
        mentions = to_frame(model.predict(latest, request))
        earlier = known[known["review_id"].isin(others["review_id"])]
        return mentions, _changes(pd.concat([earlier, mentions]), every)


def _changes(mentions: pd.DataFrame, reviews: pd.DataFrame) -> pd.DataFrame:
    rows = reviews.assign(day=days_of(reviews), score=ratings_of(reviews, scales_of([reviews])))
    with open_database(Path(gettempdir())) as database:
        own = Reviews.of(database, rows, mentions)
        return Trends(own, estimate_costs(own)["effect"], ReportSettings()).changes


def _row(label: str, count: int, out_of: int) -> Row:
    return {"method": label, "percent": 100 * count / max(out_of, 1)}
