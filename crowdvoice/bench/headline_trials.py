"""One training of `bench headline`. Its model is kept, so that an interrupted benchmark resumes."""

from dataclasses import dataclass, field
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import pandas as pd

from crowdvoice.core.hashing import hash_values
from crowdvoice.core.settings import TrainingSettings
from crowdvoice.models.catalogue import CAPABILITIES
from crowdvoice.models.encoders.cache import EncodingCache
from crowdvoice.models.encoders.encoder import AUTO
from crowdvoice.models.model import Model, fit_model
from crowdvoice.models.resuming import SavedProgress
from crowdvoice.models.storage import load_model, save_model
from crowdvoice.models.training import Context, Request, StepBudget
from crowdvoice.models.vectors import WordVectors

HEADLINE = CAPABILITIES["headline"]
ENCODER = AUTO


@dataclass(frozen=True)
class Trial:
    """`settings` are those that differ from the method's defaults."""

    label: str
    method: str
    settings: dict[str, Any] = field(default_factory=dict)
    seed: int = 0

    def fitted(
        self, labelled: pd.DataFrame, unlabelled: pd.DataFrame, vectors: WordVectors, kept: Path
    ) -> Model:
        rows = list(labelled["text_hash"]), list(unlabelled["text_hash"])
        folder = kept / hash_values(self.method, self.settings, self.seed, rows)
        if not folder.exists():
            budget = StepBudget(TrainingSettings().max_steps)
            progress = SavedProgress(folder.with_suffix(".progress"))
            context = Context(request(), lambda: vectors, self.seed, budget, ENCODER, progress)
            settings = HEADLINE.method_class(self.method).Settings(**self.settings)
            model = fit_model(HEADLINE, self.method, labelled, unlabelled, context, settings)
            kept.mkdir(parents=True, exist_ok=True)
            aside = Path(mkdtemp(dir=kept))
            save_model(model, aside)
            aside.rename(folder)
            progress.clear()
        return load_model(folder)


def request() -> Request:
    return Request(HEADLINE.Settings.model_validate({}), cache=EncodingCache.of_user())
