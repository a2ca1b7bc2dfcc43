"""`bench themes`: the problems that are found, agreement with people's labels, and steadiness."""

import json
import logging
from collections.abc import Iterable, Iterator
from statistics import fmean
from typing import Any

import pandas as pd
from sklearn.metrics import normalized_mutual_info_score as nmi

from crowdvoice.bench.fitting import context_for, read_reviews, request_for, word_vectors
from crowdvoice.bench.saved_runs import Row
from crowdvoice.bench.themes.audit import audit
from crowdvoice.bench.themes.peers import bertopic_of, peers
from crowdvoice.bench.themes.steadiness import Steadiness
from crowdvoice.bench.themes.yardstick import DEVELOPMENT, TEST, Yardstick, paired_f1
from crowdvoice.core.parquet import to_frame
from crowdvoice.core.preparation import prepare_reviews
from crowdvoice.core.workspace import PathLike
from crowdvoice.datasets.catalog import download
from crowdvoice.datasets.formats import oposum_drafts
from crowdvoice.models.catalogue import CAPABILITIES
from crowdvoice.models.encoders.encoder import WORD2VEC, choose_encoder
from crowdvoice.models.model import fit_model
from crowdvoice.models.needs import with_needs
from crowdvoice.models.themes.points.opinions import opinions_of
from crowdvoice.models.training.context import Context, Request
from crowdvoice.readers.options import ReadOptions
from crowdvoice.readers.reading import read_dataframe
from crowdvoice.readers.tables import read_table

log = logging.getLogger(__name__)

THEMES = CAPABILITIES["themes"]
DOMAINS, COUNT = ("boots", "keyboards", "tv"), 8
SEEDS, INTENTS = 3, 77
YARDSTICKS = {"development": DEVELOPMENT, "test": TEST}
ON_YARDSTICKS = {
    "points": ("points", None),
    "points, word2vec": ("points", WORD2VEC),
    "subjects": ("subjects", None),
}


def run(mirror: PathLike | None) -> pd.DataFrame:
    tables = [
        _with_mean(
            (row for name in names for row in _problems(name, Yardstick.load(name, mirror))),
            f"Problems found, F1, {side} sets",
        ).round(1)
        for side, names in YARDSTICKS.items()
    ]
    intents = _with_mean(_intents(load_intents(mirror)), "People's intents, F1").round(1)
    agreements = (row for name in DOMAINS for row in _agreements(load_segments(name, mirror)))
    tables += intents, _with_mean(agreements, "OpoSum, NMI").round(3)
    devices = Steadiness.of(load_reviews("amazon-devices", mirror))
    _, mentions = devices.fit(devices.reviews)
    checks = pd.DataFrame([*devices.rows(mentions), *audit(mentions)])
    rows = pd.concat([*tables, checks.round(1).assign(set="amazon-devices")], ignore_index=True)
    return rows[["set", *rows.columns.drop("set")]]


def load_intents(mirror: PathLike | None) -> pd.DataFrame:
    """banking77's test messages. No method sees the `category`."""
    messages = pd.read_csv(download("banking77", mirror) / "test.csv")
    return _as_reviews(messages, "banking77")


def load_segments(domain: str, mirror: PathLike | None) -> pd.DataFrame:
    """Each test segment that has an aspect, as one review. No method sees the `aspect`."""
    segments = pd.DataFrame(
        {"text": review["text"][each["start"] : each["end"]], "aspect": each["aspects"][0]}
        for review in oposum_drafts(download("oposum", mirror) / f"{domain}-tst.asp").to_pylist()
        for each in json.loads(review["extra"])["segments"]
        if each["aspects"][:1] not in ([], ["None"])
    )
    return _as_reviews(segments, domain)


def _as_reviews(texts: pd.DataFrame, domain: str) -> pd.DataFrame:
    numbered = texts.assign(review_id=texts.index.astype(str))
    rows = read_table(read_dataframe(numbered[["review_id", "text"]], ReadOptions(domain)))
    return prepare_reviews(to_frame(rows)).merge(numbered.drop(columns="text"))


def load_reviews(name: str, mirror: PathLike | None) -> pd.DataFrame:
    reviews = prepare_reviews(read_reviews(name, mirror))
    return reviews[reviews["duplicate_of"].isna()]


def _with_mean(rows: Iterable[Row], title: str) -> pd.DataFrame:
    table = pd.DataFrame(rows).pivot_table("figure", "method", "domain", sort=False)
    return table.assign(mean=table.mean(axis=1)).reset_index().assign(set=title)


def _mentions(method: str, rows: pd.DataFrame, context: Context) -> pd.DataFrame:
    return to_frame(
        fit_model(THEMES, method, rows[:0], rows, context).predict(rows, context.request)
    )


def _problems(name: str, yardstick: Yardstick) -> Iterator[Row]:
    """A method with no points is measured by its themes' complaints."""
    rows, problems = yardstick.reviews, yardstick.problems
    usual = _context(rows, request_for(THEMES))
    for label, (method, encoder) in ON_YARDSTICKS.items():
        log.info("%s: %s", name, label)
        context = _context(rows, usual.request, encoder=encoder) if encoder else usual
        complaints = _mentions(method, rows, context).query("sentiment == 'negative'")
        found = complaints.assign(
            group=complaints["point_id" if method == "points" else "theme_id"]
        )
        yield {"method": label, "domain": name, "figure": paired_f1(problems, found)}
    opinions = opinions_of(rows, usual.request, 0)
    if (topics := bertopic_of(opinions[~opinions["is_praise"]], problems.index, usual)) is not None:
        yield {"method": "BERTopic", "domain": name, "figure": paired_f1(problems, topics)}


def _intents(rows: pd.DataFrame) -> Iterator[Row]:
    """A message is in a point only if the reader takes it for a complaint or a request."""
    intents = pd.get_dummies(rows.set_index("review_id")["category"])
    context = _context(rows, request_for(THEMES, count=INTENTS))
    mentions = _mentions("points", rows, context)
    k_means = peers(INTENTS, choose_encoder(context, "en"), context.request)["encoder k-means"]
    for label, found in (
        ("points", mentions.assign(group=mentions["point_id"])),
        ("k-means, told the number", rows.assign(group=k_means(rows, 0))),
    ):
        yield {"method": label, "domain": "banking77", "figure": paired_f1(intents, found)}


def _context(rows: pd.DataFrame, request: Request, **more: Any) -> Context:
    return with_needs(THEMES, rows, context_for(request, lambda: word_vectors(rows), **more))


def _agreements(rows: pd.DataFrame) -> Iterator[Row]:
    """A segment's cluster is its first mention's theme; those with none are one more cluster."""
    domain, request = rows["domain"].iloc[0], request_for(THEMES, count=COUNT)
    usual, by_words = _context(rows, request), _context(rows, request, encoder=WORD2VEC)
    for label, method, context in (
        ("points", "points", usual),
        ("points, word2vec", "points", by_words),
        ("subjects", "subjects", usual),
        ("nouns", "nouns", by_words),
    ):
        first = _mentions(method, rows, context).groupby("review_id")["theme_id"].first()
        clusters = rows["review_id"].map(first).astype(object).fillna("")
        yield {"method": label, "domain": domain, "figure": nmi(rows["aspect"], clusters)}
    for label, peer in peers(COUNT, choose_encoder(usual, "en"), request).items():
        log.info("%s: %s", domain, label)
        mean = fmean(nmi(rows["aspect"], peer(rows, seed)) for seed in range(SEEDS))
        yield {"method": label, "domain": domain, "figure": mean}
