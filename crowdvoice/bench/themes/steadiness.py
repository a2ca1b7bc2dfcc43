"""Whether points keep their ids, raise no false alarm, and notice a problem that was planted."""

import logging
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from crowdvoice.bench.fitting import context_for, request_for, word_vectors
from crowdvoice.bench.saved_runs import Row
from crowdvoice.config.stages import ReportSettings
from crowdvoice.core.hashing import hash_fraction
from crowdvoice.core.parquet import to_frame
from crowdvoice.core.preparation import prepare_reviews
from crowdvoice.core.schema import REVIEW_SCHEMA
from crowdvoice.models.catalogue import CAPABILITIES
from crowdvoice.models.model import Model, fit_model
from crowdvoice.models.needs import with_needs
from crowdvoice.models.training.context import Context
from crowdvoice.trends.changes import Trends
from crowdvoice.trends.costs import estimate_costs, ratings_of
from crowdvoice.trends.counts import POINT_KEY, stances
from crowdvoice.trends.periods import days_of

log = logging.getLogger(__name__)

THEMES = CAPABILITIES["themes"]
GROWTH, SHUFFLES = 0.1, 40
LATEST, PLANTED_SHARE = 300, 0.08
# Invented faults, each planted twice. The last two are close to faults that the set already has.
PLANTS = (
    (
        "It gives off a burning smell.",
        "There is a smell of melting plastic when it is on.",
        "It stinks like something is burning inside.",
        "After ten minutes the room smelled of scorched wiring.",
    ),
    (
        "It gave me an electric shock.",
        "I get a little zap whenever I touch the casing.",
        "Touching it shocks my fingers.",
        "The metal edge tingles with current, which is scary.",
    ),
    (
        "Now they make you pay a monthly subscription to use it.",
        "Basic features are suddenly locked behind a subscription.",
        "It demands a monthly fee that nobody mentioned.",
        "I refuse to pay every month for something I already own.",
    ),
    (
        "The paint peels off.",
        "The coating started flaking within days.",
        "The finish rubs off on my hands.",
        "Its surface is peeling at the corners.",
    ),
    (
        "There was no cable in the box.",
        "The cable was missing from the package.",
        "They forgot to include the cord.",
        "It came without the cable that the listing shows.",
    ),
)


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
        for label, after in (("in a workspace", retrained), ("from scratch", from_scratch)):
            kept = before.merge(after, on=["review_id", "field", "start", "point_id"])
            yield _row(f"old opinions that keep their point id, {label}", len(kept), len(before))

        log.info("shuffled dates")
        dates = (reviews["posted_at"].sample(frac=1, random_state=x) for x in range(SHUFFLES))
        shuffled = (reviews.assign(posted_at=each.array) for each in dates)
        alarms = sum(not _changes(from_scratch, each).empty for each in shuffled)
        yield _row("runs on shuffled dates that report a change", alarms, SHUFFLES)

        log.info("planted problems")
        latest = reviews.nlargest(LATEST, "posted_at")
        model, earlier = self.fit(reviews.drop(latest.index))
        plants = enumerate(PLANTS * 2)
        found = sum(self._notices(model, earlier, latest, each, seed) for seed, each in plants)
        yield _row("planted problems that a refresh reports", found, 2 * len(PLANTS))

    def _notices(
        self,
        champion: Model,
        earlier: pd.DataFrame,
        latest: pd.DataFrame,
        wordings: tuple[str, ...],
        seed: int,
    ) -> bool:
        """Whether a point is reported to rise that half of the planted reviews make."""
        hosts = latest.sample(frac=PLANTED_SHARE, random_state=seed)
        added = pd.Series(np.resize(wordings, len(hosts)), hosts.index, dtype=str)
        texts = (hosts["text"] + "\n" + added).reindex(latest.index).fillna(latest["text"])
        rows = prepare_reviews(latest.assign(text=texts)[REVIEW_SCHEMA.names])
        request = with_needs(THEMES, rows, self.context).request
        model = replace(champion, method=deepcopy(champion.method))
        model.catch_up(rows, request)
        mentions = to_frame(model.predict(rows, request))
        if model.method.facts() != champion.method.facts():
            earlier = to_frame(model.predict(self.reviews.drop(latest.index), self.context.request))
        changes = _changes(pd.concat([earlier, mentions]), self.reviews)
        risen = changes.loc[(changes["measure"] == "complaints") & (changes["direction"] == "up")]
        planted = mentions[mentions["review_id"].isin(hosts["review_id"])]
        sizes = planted.groupby("point_id")["review_id"].nunique()
        return bool(risen["point_id"].isin(sizes.index[sizes >= len(hosts) / 2]).any())


def _changes(mentions: pd.DataFrame, reviews: pd.DataFrame) -> pd.DataFrame:
    rows = reviews.assign(day=days_of(reviews), score=ratings_of(reviews))
    made = stances(mentions, POINT_KEY)
    effects = estimate_costs(made, rows)["effect"]
    return Trends(stances(mentions), made, rows, effects, ReportSettings()).changes()


def _row(label: str, count: int, out_of: int) -> Row:
    return {"method": label, "percent": 100 * count / max(out_of, 1)}
