"""The opinions capability: its output, its methods, its measure and its promises."""

from typing import Any, ClassVar

import pandas as pd
import pyarrow as pa
from pydantic import Field

from crowdvoice.core.schema import ITEM_KEY
from crowdvoice.models.interface import Capability, CapabilitySettings, Measurement, Predictor
from crowdvoice.models.nlp.spans import SPAN_FIELDS, lie_inside


class OpinionSettings(CapabilitySettings):
    """The spans of each review that judge something or ask for something."""

    methods: list[str] = Field(["reader"], min_length=1)
    """The methods that are trained and compared."""


class Opinions(Capability):
    name = "opinions"
    unit = "review"
    columns = (*ITEM_KEY, "review_id", "title", "text", "language", "text_hash")
    schema = pa.schema(
        [
            *SPAN_FIELDS,
            ("sentiment", pa.string()),
            ("p_negative", pa.float64()),
            ("p_positive", pa.float64()),
            ("target", pa.string()),
            ("is_request", pa.bool_()),
        ]
    )
    Settings = OpinionSettings
    methods: ClassVar = {
        "reader": "crowdvoice.models.opinions.reader.method:Reader",
        "lexicon": "crowdvoice.models.opinions.baselines.lexicon:Lexicon",
    }
    baseline = "lexicon"
    measure_name = "share of reviews that have an opinion"

    def measure(self, predict: Predictor, held_out: pd.DataFrame) -> Measurement:
        opinions = predict(held_out)
        covered = 100 * opinions["review_id"].nunique() / len(held_out)
        figures = {"opinions_a_review": len(opinions) / len(held_out)}
        return Measurement(covered, figures, len(held_out))

    def find_faults(self, reviews: pd.DataFrame, output: pd.DataFrame, options: Any) -> list[str]:
        last_end = output.groupby(["review_id", "field"])["end"].shift(fill_value=0)
        probabilities = output[["p_negative", "p_positive"]]
        broken = {
            "a span that is not in its review": not lie_inside(output, reviews),
            "spans that overlap": (output["start"] < last_end).any(),
            # Each is rounded.
            "probabilities that are none": not (
                (probabilities >= 0).all(axis=None) and (probabilities.sum(axis=1) < 1.01).all()
            ),
        }
        return [fault for fault, holds in broken.items() if holds]
