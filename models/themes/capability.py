"""The themes capability: its output, its methods, its measure and its promises."""

from typing import ClassVar

import pandas as pd
import pyarrow as pa

from crowdvoice.core.schema import ITEM_KEY
from crowdvoice.models.interface import Capability, Measurement, Predictor
from crowdvoice.models.nlp.spans import SPAN_FIELDS, lie_inside
from crowdvoice.models.themes.settings import ThemeSettings

# Better points may cover a few reviews less, so a champion does not stay for so small a lead.
COVERAGE_TOLERANCE = 5


class Themes(Capability):
    name = "themes"
    unit = "review"
    columns = (
        *ITEM_KEY,
        *("item_name", "review_id", "title", "text", "language", "text_hash", "sentences"),
        "posted_at",
    )
    schema = pa.schema(
        [
            *SPAN_FIELDS,
            ("theme_id", pa.string()),
            ("theme", pa.string()),
            ("sentiment", pa.string()),
            ("p_positive", pa.float64()),
            ("point_id", pa.string()),
            ("point", pa.string()),
            ("is_request", pa.bool_()),
            ("quotability", pa.float64()),
        ]
    )
    Settings = ThemeSettings
    methods: ClassVar = {
        "points": "crowdvoice.models.themes.points.method:Points",
        "subjects": "crowdvoice.models.themes.baselines.subjects:Subjects",
        "nouns": "crowdvoice.models.themes.baselines.nouns:Nouns",
    }
    needs = ("opinions",)
    baseline = "nouns"
    catches_up = True
    measure_name = "share of reviews that have a theme"

    def measure(self, predict: Predictor, held_out: pd.DataFrame) -> Measurement:
        mentions = predict(held_out)
        covered = 100 * mentions["review_id"].nunique() / len(held_out)
        figures = {
            f"{name}s": float(mentions[f"{name}_id"].nunique()) for name in ("theme", "point")
        }
        return Measurement(covered, figures, len(held_out), tolerance=COVERAGE_TOLERANCE)

    def find_faults(
        self, reviews: pd.DataFrame, output: pd.DataFrame, options: ThemeSettings
    ) -> list[str]:
        broken = {
            "a span that is not in its review": not lie_inside(output, reviews),
            "a mention given twice": output.duplicated(
                ["review_id", "field", "start", "theme_id"]
            ).any(),
            "a theme with two names": (output.groupby("theme_id")["theme"].nunique() > 1).any(),
            "a point with two names, themes or sentiments": (
                output.groupby("point_id")[["point", "theme_id", "sentiment"]].nunique() > 1
            ).any(axis=None),
        }
        return [fault for fault, holds in broken.items() if holds]
