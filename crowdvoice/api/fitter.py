"""Fits a model in memory, for the commands that have no workspace."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from crowdvoice.config.params import PipelineSettings
from crowdvoice.config.section import Section, parse_section
from crowdvoice.core.hashing import hash_values
from crowdvoice.core.workspace import PathLike
from crowdvoice.models.encoders.cache import EncodingCache
from crowdvoice.models.encoders.choice import settle_encoder
from crowdvoice.models.encoders.distilling import Distillery
from crowdvoice.models.encoders.student import Student
from crowdvoice.models.encoders.word_vectors import WordVectors, train_vectors
from crowdvoice.models.interface import Capability
from crowdvoice.models.model import Model, fit_model
from crowdvoice.models.training.checkpoints import SavedProgress
from crowdvoice.models.training.context import Context, Request, StepBudget
from crowdvoice.tasks.storage.code_hashes import code_hash


class Fitter:
    """Fits with the default settings."""

    def __init__(self, seed: int, encoder: PathLike | None, device: str) -> None:
        chosen = {"seed": seed, "training": {"device": device}}
        chosen |= {} if encoder is None else {"encoder": str(encoder)}
        self._settings = parse_section(PipelineSettings, chosen)
        self._encoder = self._settings.encoder
        self._vectors: WordVectors | None = None
        self._students: dict[str, Student] | None = None

    def request(self, options: Section, upstream: Mapping[str, pd.DataFrame]) -> Request:
        return Request(options, upstream, self._settings.training.device, EncodingCache.of_user())

    def context(self, reviews: pd.DataFrame, request: Request) -> Context:
        """Every call must bring the same reviews, since vectors and students are trained once."""

        def vectors() -> WordVectors:
            if self._vectors is None:
                self._vectors = train_vectors(reviews, self._settings.embed, self._settings.seed)
            return self._vectors

        def students() -> dict[str, Student]:
            if self._students is None:
                self._students = Distillery(self._settings.embed, request).students(reviews)
            return self._students

        self._encoder = settle_encoder(self._encoder, len(reviews))
        budget = StepBudget(self._settings.training.max_steps)
        return Context(request, vectors, self._settings.seed, budget, self._encoder, None, students)

    def fit(
        self,
        capability: Capability,
        method: str | None,
        labelled: pd.DataFrame,
        unlabelled: pd.DataFrame,
        request: Request,
        settings: Section | None = None,
    ) -> Model:
        context = self.context(pd.concat([labelled, unlabelled]), request)
        name = method or next(iter(capability.methods))
        basis = capability.name, name, settings, request.options, self._settings, self._encoder
        seen = [name for name in capability.columns if name != "sentences"]
        tables = labelled[[*seen, *capability.targets]], unlabelled[seen], request.items
        progress = SavedProgress.of_user(_hash_training(basis, tables))
        model = fit_model(
            capability, name, labelled, unlabelled, replace(context, progress=progress), settings
        )
        progress.clear()
        return model


def _hash_training(basis: object, tables: Iterable[Any]) -> str:
    rows = [int(pd.util.hash_pandas_object(table, index=False).sum()) for table in tables]
    return hash_values(basis, rows, code_hash("models", "crowdvoice/core"))
