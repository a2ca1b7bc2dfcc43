"""Reads data and fits methods as every benchmark does: default settings, and encodings cached."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

from crowdvoice.config.stages import EmbedSettings, TrainingSettings
from crowdvoice.core.hashing import hash_text
from crowdvoice.core.parquet import to_frame
from crowdvoice.core.workspace import PathLike
from crowdvoice.datasets.catalog import download
from crowdvoice.datasets.recipes import read_data_set
from crowdvoice.models.encoders.cache import EncodingCache
from crowdvoice.models.encoders.encoder import AUTO
from crowdvoice.models.encoders.word_vectors import WordVectors, train_vectors
from crowdvoice.models.interface import Capability
from crowdvoice.models.model import Model, fit_model
from crowdvoice.models.training.context import Context, Request, StepBudget
from crowdvoice.readers.tables import read_table

ENCODER = AUTO


@dataclass(frozen=True)
class System:
    """A row of a table. `settings` are those that differ from the method's defaults."""

    label: str
    method: str
    settings: Mapping[str, Any] = field(default_factory=dict)

    def fit(
        self,
        capability: Capability,
        labelled: pd.DataFrame,
        unlabelled: pd.DataFrame,
        context: Context,
    ) -> Model:
        settings = capability.method_class(self.method).Settings(**self.settings)
        return fit_model(capability, self.method, labelled, unlabelled, context, settings)


def request_for(capability: Capability, **options: Any) -> Request:
    return Request(capability.Settings.model_validate(options), cache=EncodingCache.of_user())


def context_for(
    request: Request, vectors: Callable[[], WordVectors], seed: int = 0, **more: Any
) -> Context:
    """`more` are further fields of the context, such as another encoder."""
    budget = StepBudget(TrainingSettings().max_steps)
    return Context(request, vectors, seed, budget, **{"encoder": ENCODER, **more})


def read_reviews(name: str, mirror: PathLike | None, files_from: str = "") -> pd.DataFrame:
    readings = read_data_set(name, download(name, mirror))
    return to_frame(read_table(each for each in readings if each.stem.startswith(files_from)))


@cache
def reviews_by_hash(name: str, mirror: Path | None) -> dict[str, tuple[str, str]]:
    """Each title and text, for our labels. Of reviews with one text, the first."""
    rows = read_reviews(name, mirror).dropna(subset="text").drop_duplicates("text")
    pairs = zip(rows["title"].fillna("").tolist(), rows["text"].tolist(), strict=True)
    return {hash_text(text): (title, text) for title, text in pairs}


def word_vectors(reviews: pd.DataFrame, seed: int = 0) -> WordVectors:
    return train_vectors(reviews, EmbedSettings(), seed)
