"""The sentiment capability: its output, its methods, its measure and its promises."""

from typing import Any, ClassVar

import numpy as np
import pandas as pd
import pyarrow as pa
from pydantic import Field

from crowdvoice.models.interface import Capability, CapabilitySettings, Measurement, Predictor
from crowdvoice.models.sentiment.labels import labels_of, rarer_count
from crowdvoice.models.state import Array

# With fewer held-out reviews of either label than this, the best score is mostly luck.
MIN_REFERENCES = 10
# The lexicon stands in for labels only where it is at least this far from 0.5.
CLEAR_VERDICT = 0.25
BINS = 10


class SentimentSettings(CapabilitySettings):
    """Whether a review is positive, in a domain that may have no labels."""

    methods: list[str] = Field(["adapted", "tfidf", "paper", "lexicon"], min_length=1)
    """The methods that are trained and compared."""


class Sentiment(Capability):
    name = "sentiment"
    unit = "review"
    columns = ("review_id", "domain", "text", "language", "text_hash", "sentences")
    targets = ("label",)
    schema = pa.schema(
        [("review_id", pa.string()), ("p_positive", pa.float64()), ("sentiment", pa.string())]
    )
    Settings = SentimentSettings
    methods: ClassVar = {
        "adapted": "crowdvoice.models.sentiment.adapted.method:Adapted",
        "tfidf": "crowdvoice.models.sentiment.baselines.simple:TfIdf",
        "repaired": "crowdvoice.models.sentiment.paper.method:Repaired",
        "equal": "crowdvoice.models.sentiment.baselines.weighting:Equal",
        "cpmda": "crowdvoice.models.sentiment.baselines.weighting:GraphSmooth",
        "dwhc": "crowdvoice.models.sentiment.baselines.weighting:DensityWeighted",
        "paper": "crowdvoice.models.sentiment.paper.method:Consistency",
        "single": "crowdvoice.models.sentiment.baselines.weighting:Single",
        "man": "crowdvoice.models.sentiment.baselines.dan_man:Man",
        "dan": "crowdvoice.models.sentiment.baselines.dan_man:Dan",
        "iddiwp": "crowdvoice.models.sentiment.baselines.iddiwp:Iddiwp",
        "pblm": "crowdvoice.models.sentiment.baselines.pblm:Pblm",
        "lexicon": "crowdvoice.models.sentiment.baselines.simple:Lexicon",
        "majority": "crowdvoice.models.sentiment.baselines.simple:Majority",
    }
    needs = ("opinions",)
    baseline = "majority"
    measure_name = "Brier score taken from 100, against labels or, with too few, against word lists"

    def has_references(self, held_out: pd.DataFrame) -> bool:
        return rarer_count(labels_of(held_out.dropna(subset="label"))) >= MIN_REFERENCES

    def measure(self, predict: Predictor, held_out: pd.DataFrame) -> Measurement:
        from crowdvoice.models.nlp.lexicon import lexicon_probabilities

        rows = held_out[held_out["label"].notna()]
        if not self.has_references(held_out):
            guesses = lexicon_probabilities(held_out)
            is_clear = np.abs(guesses - 0.5) >= CLEAR_VERDICT
            rows = held_out.assign(label=guesses >= 0.5)[is_clear | ~is_clear.any()]
        answers = rows[["review_id"]].merge(predict(rows), how="left")
        p_positive, labels = answers["p_positive"].fillna(0.5).to_numpy(), labels_of(rows)
        score = 100 * (1 - float(np.square(p_positive - labels).mean()))
        figures = polarity_figures(
            p_positive, (answers["sentiment"] != "negative").to_numpy(), labels
        )
        return Measurement(score, figures, len(rows))

    def find_faults(self, reviews: pd.DataFrame, output: pd.DataFrame, options: Any) -> list[str]:
        judged = output.dropna(subset="p_positive").merge(reviews[["review_id", "domain"]])
        highest, lowest = (
            judged[judged["sentiment"] == side].groupby("domain")["p_positive"].agg(end)
            for side, end in (("negative", "max"), ("positive", "min"))
        )
        broken = {
            "not exactly one row for each review": (
                sorted(output["review_id"]) != sorted(reviews["review_id"])
            ),
            "a p_positive that is no probability": not judged["p_positive"].between(0, 1).all(),
            "a sentiment that contradicts its p_positive": (highest - lowest >= 0).any()
            or (output["sentiment"].isna() != output["p_positive"].isna()).any(),
        }
        return [fault for fault, holds in broken.items() if holds]


def polarity_figures(p_positive: Array, is_positive: Array, labels: Array) -> dict[str, float]:
    """Out of 100. Calibration error is the mean gap to the share of positives, over ten bins."""
    right = is_positive == labels
    bins = np.minimum(p_positive * BINS, BINS - 1).astype(int)
    figures = {
        "accuracy": right.mean(),
        "balanced": np.mean([right[labels == label].mean() for label in np.unique(labels)]),
        "calibration_error": np.abs(np.bincount(bins, p_positive - labels)).sum() / len(labels),
    }
    return {name: 100 * float(value) for name, value in figures.items()}
