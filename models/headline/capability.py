"""The headline capability: its output, its methods, its measure and its promises."""

from typing import Any, ClassVar

import pandas as pd
import pyarrow as pa
from pydantic import Field

from crowdvoice.core.language import UNDETERMINED
from crowdvoice.models.interface import Capability, CapabilitySettings, Measurement, Predictor

# With fewer held-out titles than this, the best ROUGE is mostly luck.
MIN_REFERENCES = 100


class HeadlineSettings(CapabilitySettings):
    """A short title for each review, and its polarity."""

    methods: list[str] = Field(["phrase", "paper", "lead"], min_length=1)
    """The methods that are trained and compared. With a GPU, add t5."""


class Headline(Capability):
    name = "headline"
    unit = "review"
    columns = ("review_id", "domain", "text", "language", "text_hash", "sentences")
    targets = ("title", "label")
    schema = pa.schema(
        [("review_id", pa.string()), ("headline", pa.string()), ("sentiment", pa.string())]
    )
    Settings = HeadlineSettings
    methods: ClassVar = {
        "phrase": "crowdvoice.models.headline.phrase.method:BestPhrase",
        "t5": "crowdvoice.models.headline.t5.method:FineTuned",
        "paper": "crowdvoice.models.headline.paper.method:Paper",
        "mmoe": "crowdvoice.models.headline.baselines.networks:PlainMixture",
        "single": "crowdvoice.models.headline.baselines.networks:SingleTasks",
        "lead": "crowdvoice.models.headline.baselines.lead:Lead",
    }
    needs = ("opinions",)
    uses = ("sentiment",)
    baseline = "lead"
    measure_name = "ROUGE-1 against people's titles or, with too few, the share that give a verdict"

    def has_references(self, held_out: pd.DataFrame) -> bool:
        from crowdvoice.models.headline.titles import titled_rows

        return len(titled_rows(held_out)) >= MIN_REFERENCES

    def measure(self, predict: Predictor, held_out: pd.DataFrame) -> Measurement:
        from crowdvoice.models.headline.measures import title_figures, trust_figures
        from crowdvoice.models.headline.titles import titled_rows

        has_references = self.has_references(held_out)
        rows = titled_rows(held_out) if has_references else held_out
        answered = rows.merge(predict(rows))
        figures = trust_figures(answered)
        if has_references:
            figures = title_figures(answered) | figures
        score = figures["rouge1" if has_references else "gives_verdict"]
        return Measurement(score, figures, len(rows))

    def find_faults(self, reviews: pd.DataFrame, output: pd.DataFrame, options: Any) -> list[str]:
        from crowdvoice.models.headline.guard import is_too_long
        from crowdvoice.models.headline.measures import has_stock_phrase, trust_figures

        if sorted(output["review_id"]) != sorted(reviews["review_id"]):
            return ["not exactly one row for each review"]
        answered = reviews[reviews["language"] != UNDETERMINED].merge(output)
        if (answered["headline"].fillna("").str.strip() == "").any():
            return ["an empty headline"]
        figures = trust_figures(answered)
        broken = {
            "a headline that is too long": any(map(is_too_long, answered["headline"])),
            "an unknown sentiment": not answered["sentiment"].isin(["positive", "negative"]).all(),
            "a headline that drops a negation": figures["drops_negation"] > 0,
            "a headline that contradicts its sentiment": figures["contradicts"] > 0,
            "one stock phrase for many reviews": has_stock_phrase(answered),
        }
        return [fault for fault, holds in broken.items() if holds]
