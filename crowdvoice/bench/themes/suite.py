"""`bench themes`: agreement with human aspects, stability, false alarms and precision."""

import json
import logging
from collections.abc import Iterator
from statistics import fmean
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import normalized_mutual_info_score as nmi

from crowdvoice.bench.fitting import System, context_for, read_reviews, request_for, word_vectors
from crowdvoice.bench.saved_runs import Row
from crowdvoice.bench.themes.audit import audit
from crowdvoice.bench.themes.peers import peers
from crowdvoice.config.stages import ReportSettings
from crowdvoice.core.hashing import hash_fraction
from crowdvoice.core.parquet import to_frame
from crowdvoice.core.preparation import prepare_reviews
from crowdvoice.core.workspace import PathLike
from crowdvoice.datasets.catalog import download
from crowdvoice.datasets.formats import oposum_drafts
from crowdvoice.models.catalogue import CAPABILITIES
from crowdvoice.models.encoders.encoder import WORD2VEC, choose_encoder
from crowdvoice.models.model import Model, fit_model
from crowdvoice.models.needs import with_needs
from crowdvoice.models.training.context import Context, Request
from crowdvoice.readers.options import ReadOptions
from crowdvoice.readers.reading import read_dataframe
from crowdvoice.readers.tables import read_table
from crowdvoice.trends.changes import find_changes
from crowdvoice.trends.counts import stances

log = logging.getLogger(__name__)

THEMES = CAPABILITIES["themes"]
DOMAINS, COUNT = ("boots", "keyboards", "tv"), 8
SEEDS, SHUFFLES = 3, 100
GROWTH = 0.1


def run(mirror: PathLike | None) -> pd.DataFrame:
    runs = pd.DataFrame(row for name in DOMAINS for row in _agreements(load_segments(name, mirror)))
    table = runs.pivot_table("nmi", "method", "domain", sort=False)
    agreement = (
        table.assign(mean=table.mean(axis=1)).round(3).reset_index().assign(set="OpoSum, NMI")
    )
    devices = load_reviews("amazon-devices", mirror)
    _, mentions = _fit(devices)
    steadiness = pd.DataFrame(_steadiness(devices, mentions)).round(1).assign(set="amazon-devices")
    audited = {
        # The Kindles' themes are found among all of the devices, as in their report.
        "Kindle": mentions[mentions["item_id"].str.contains("Kindle")],
        "Skytrax": _fit(load_reviews("skytrax", mirror))[1],
    }
    precision = pd.DataFrame(audit(audited)).round(1).assign(set="Random mentions, model-labelled")
    rows = pd.concat([agreement, steadiness, precision], ignore_index=True)
    return rows[["set", *rows.columns.drop("set")]]


def load_segments(domain: str, mirror: PathLike | None) -> pd.DataFrame:
    """Each test segment that has an aspect, as one review. No method sees the `aspect`."""
    segments = pd.DataFrame(
        {"text": review["text"][each["start"] : each["end"]], "aspect": each["aspects"][0]}
        for review in oposum_drafts(download("oposum", mirror) / f"{domain}-tst.asp").to_pylist()
        for each in json.loads(review["extra"])["segments"]
        if each["aspects"][:1] not in ([], ["None"])
    )
    segments["review_id"] = segments.index.astype(str)
    rows = read_table(read_dataframe(segments[["review_id", "text"]], ReadOptions(domain)))
    return prepare_reviews(to_frame(rows)).merge(segments[["review_id", "aspect"]])


def load_reviews(name: str, mirror: PathLike | None) -> pd.DataFrame:
    reviews = prepare_reviews(read_reviews(name, mirror))
    return reviews[reviews["duplicate_of"].isna()]


def _fit(rows: pd.DataFrame, previous: Model | None = None) -> tuple[Model, pd.DataFrame]:
    context = _context(rows, request_for(THEMES))
    model = fit_model(THEMES, "subjects", rows[:0], rows, context, previous=previous)
    return model, to_frame(model.predict(rows, context.request))


def _context(rows: pd.DataFrame, request: Request, **more: Any) -> Context:
    return with_needs(THEMES, rows, context_for(request, lambda: word_vectors(rows), **more))


def _agreements(rows: pd.DataFrame) -> Iterator[Row]:
    """A segment's cluster is its first mention's theme; those with none are one more cluster."""
    domain, request = rows["domain"].iloc[0], request_for(THEMES, count=COUNT)
    usual, by_words = _context(rows, request), _context(rows, request, encoder=WORD2VEC)
    for system, context in (
        (System("subjects", "subjects"), usual),
        (System("subjects, word2vec", "subjects"), by_words),
        (System("subjects, none built in", "subjects", {"built_in": False}), usual),
        (System("nouns", "nouns"), by_words),
    ):
        mentions = to_frame(
            system.fit(THEMES, rows[:0], rows, context).predict(rows, context.request)
        )
        first = mentions.groupby("review_id")["theme_id"].first()
        clusters = rows["review_id"].map(first).fillna("")
        yield {"method": system.label, "domain": domain, "nmi": nmi(rows["aspect"], clusters)}
    for label, peer in peers(COUNT, choose_encoder(usual, "en"), request).items():
        log.info("%s: %s", domain, label)
        mean = fmean(nmi(rows["aspect"], peer(rows, seed)) for seed in range(SEEDS))
        yield {"method": label, "domain": domain, "nmi": mean}


def _steadiness(reviews: pd.DataFrame, from_scratch: pd.DataFrame) -> Iterator[Row]:
    """`from_scratch` holds the mentions that a new model finds in all of the reviews."""
    model, before = _fit(reviews[reviews["review_id"].map(hash_fraction) < 1 / (1 + GROWTH)])
    log.info("%.0f%% more reviews, in a workspace", 100 * GROWTH)
    _, retrained = _fit(reviews, model)
    for label, after in (("in a workspace", retrained), ("from scratch", from_scratch)):
        kept = before.merge(after, on=["review_id", "field", "start", "theme_id"])
        yield {
            "method": f"old mentions that keep their theme, {label}",
            "percent": 100 * len(kept) / len(before),
        }

    taken, alarms = stances(from_scratch), 0
    for seed in range(SHUFFLES):
        dates = reviews["posted_at"].iloc[np.random.RandomState(seed).permutation(len(reviews))]
        shuffled = reviews.assign(posted_at=dates.array)
        alarms += not find_changes(taken, shuffled, ReportSettings()).empty
    yield {
        "method": "runs on shuffled dates that report a change",
        "percent": 100 * alarms / SHUFFLES,
    }
