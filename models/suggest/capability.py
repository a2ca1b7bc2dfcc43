"""The suggest capability: its output, its methods, its measure and its promises."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import ClassVar

import pandas as pd
import pyarrow as pa
from pydantic import Field

from crowdvoice.core.schema import ITEM_KEY
from crowdvoice.core.text import Sentence, normalise, tokens_in
from crowdvoice.models.interface import Capability, CapabilitySettings, Measurement, Predictor
from crowdvoice.models.suggest.detokeniser import words_of
from crowdvoice.models.training.context import Request

# The built-in remarks alone make this many drafts.
MAX_COUNT = 50

# A draft is compared with each of its item's comments that is read, so as not to repeat one.
MOST_REVIEWS = 10_000


class SuggestSettings(CapabilitySettings):
    """Generated drafts of comments for each item, whether or not it has any yet."""

    methods: list[str] = Field(["mosaic", "paper", "stock"], min_length=1)
    """The methods that are trained and compared."""
    count: int = Field(3, ge=1, le=MAX_COUNT)
    """The number of drafts for each item, up to 50."""
    grade: int | None = Field(None, ge=1, le=3)
    """The grade to draft for, from 1 to 3. null uses each item's own."""


class Suggest(Capability):
    name = "suggest"
    unit = "item"
    reads_items = True
    columns = (*ITEM_KEY, "text", "language", "text_hash", "sentences", "grade", "label", "extra")
    schema = pa.schema(
        [
            ("domain", pa.string()),
            ("item_id", pa.string()),
            ("grade", pa.int8()),
            ("comment", pa.string()),
            ("generated", pa.bool_()),
        ]
    )
    Settings = SuggestSettings
    methods: ClassVar = {
        "mosaic": "crowdvoice.models.suggest.mosaic.method:Mosaic",
        "likelihood": "crowdvoice.models.suggest.baselines.networks:Likelihood",
        "paper": "crowdvoice.models.suggest.paper.method:GradeGAN",
        "sentigan": "crowdvoice.models.suggest.baselines.networks:SentiGAN",
        "seqgan": "crowdvoice.models.suggest.baselines.networks:SeqGAN",
        "seq2seq": "crowdvoice.models.suggest.paper.method:Seq2Seq",
        "stock": "crowdvoice.models.suggest.base:Suggester",
    }
    baseline = "stock"
    measure_name = "the share of word pairs that no other draft has, and real comments do"

    def measure(self, predict: Predictor, held_out: pd.DataFrame) -> Measurement:
        figures = pair_figures(list(predict(held_out)["comment"]), held_out["sentences"])
        items = len(held_out.drop_duplicates(ITEM_KEY))
        return Measurement(figures["distinct_and_real"], figures, items)

    def most_reviews(self, options: SuggestSettings) -> int | None:
        return MOST_REVIEWS

    def find_faults(
        self, reviews: pd.DataFrame, output: pd.DataFrame, options: SuggestSettings
    ) -> list[str]:
        from crowdvoice.models.suggest.filters import why_unfit

        plain = output.assign(comment=output["comment"].map(normalise))
        said = reviews[ITEM_KEY].assign(comment=reviews["text"].map(normalise))
        counts = plain.drop_duplicates().groupby(ITEM_KEY).size()
        wanted = pd.MultiIndex.from_frame(reviews[ITEM_KEY].drop_duplicates())
        grades = [options.grade] if options.grade else [1, 2, 3]
        broken = {
            "too few distinct drafts for an item": (counts.reindex(wanted) != options.count).any(),
            "a draft for another grade": not output["grade"].isin(grades).all(),
            "a draft that is not marked as generated": not output["generated"].all(),
            "a copy of a comment": not plain.merge(said).empty,
        }
        unfit = sorted(set(filter(None, map(why_unfit, output["comment"]))))
        return [fault for fault, holds in broken.items() if holds] + unfit

    def why_unsupported(self, reviews: pd.DataFrame, request: Request) -> str | None:
        grades = reviews["grade"], reviews["label"], request.items["grade"]
        if all(each.isna().all() for each in grades):
            return "no review or item has a grade, a rating or a label"
        return None


def word_pairs(texts: Iterable[str]) -> list[tuple[str, str]]:
    return [pair for text in texts for pair in pairwise(words_of(text))]


def pair_figures(drafts: Sequence[str], comments: Iterable[Sequence[Sentence]]) -> dict[str, float]:
    """Shares of the drafts' word pairs, out of 100."""
    pairs = word_pairs(drafts)
    real = {pair for own in comments for each in own for pair in pairwise(tokens_in(each))}
    counts = {
        "distinct": len(set(pairs)),
        "real": sum(pair in real for pair in pairs),
        "distinct_and_real": len(real.intersection(pairs)),
    }
    return {name: 100 * count / len(pairs) for name, count in counts.items()}
