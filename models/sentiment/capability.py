"""The sentiment capability: its output, its methods, its measure and its promises."""

from typing import Any, ClassVar

import numpy as np
import pandas as pd
import pyarrow as pa
from pydantic import Field

from crowdvoice.models.interface import Capability, CapabilitySettings, Measurement, Predictor

# With fewer held-out reviews of either label than this, the best score is mostly luck.
MIN_REFERENCES = 10
# The lexicon stands in for labels only where it is at least this far from 0.5.
CLEAR_VERDICT = 0.25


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
        "tfidf": "crowdvoice.models.sentiment.tfidf:TfIdf",
        "repaired": "crowdvoice.models.sentiment.ensemble.repaired:Repaired",
        "equal": "crowdvoice.models.sentiment.ensemble.fixed:Equal",
        "cpmda": "crowdvoice.models.sentiment.ensemble.cpmda:GraphSmooth",
        "dwhc": "crowdvoice.models.sentiment.ensemble.dwhc:DensityWeighted",
        "paper": "crowdvoice.models.sentiment.ensemble.paper:Consistency",
        "single": "crowdvoice.models.sentiment.ensemble.fixed:Single",
        "man": "crowdvoice.models.sentiment.rivals.man:Man",
        "dan": "crowdvoice.models.sentiment.rivals.dan:Dan",
        "iddiwp": "crowdvoice.models.sentiment.rivals.iddiwp:Iddiwp",
        "pblm": "crowdvoice.models.sentiment.rivals.pblm:Pblm",
        "lexicon": "crowdvoice.models.sentiment.word_lists:Lexicon",
        "majority": "crowdvoice.models.sentiment.majority:Majority",
    }
    baseline = "majority"
    measure_name = "Brier score taken from 100, against labels or, with too few, against word lists"

    def measure(self, predict: Predictor, held_out: pd.DataFrame) -> Measurement:
        from crowdvoice.models.nlp.lexicon import lexicon_probabilities
        from crowdvoice.models.sentiment.labels import labels_of, rarer_count
        from crowdvoice.models.sentiment.measures import polarity_figures

        rows = held_out[held_out["label"].notna()]
        has_references = rarer_count(labels_of(rows)) >= MIN_REFERENCES
        if not has_references:
            guesses = lexicon_probabilities(held_out)
            is_clear = np.abs(guesses - 0.5) >= CLEAR_VERDICT
            rows = held_out.assign(label=guesses >= 0.5)[is_clear | ~is_clear.any()]
        p_positive = rows[["review_id"]].merge(predict(rows), how="left")["p_positive"].to_numpy()
        labels = labels_of(rows)
        score = 100 * (1 - float(np.square(p_positive - labels).mean()))
        return Measurement(score, polarity_figures(p_positive, labels), len(rows), has_references)

    def find_faults(self, reviews: pd.DataFrame, output: pd.DataFrame, options: Any) -> list[str]:
        named = np.where(output["p_positive"] >= 0.5, "positive", "negative")
        broken = {
            "not exactly one row for each review": (
                sorted(output["review_id"]) != sorted(reviews["review_id"])
            ),
            "a p_positive that is no probability": not output["p_positive"].between(0, 1).all(),
            "a sentiment that contradicts its p_positive": (output["sentiment"] != named).any(),
        }
        return [fault for fault, holds in broken.items() if holds]
