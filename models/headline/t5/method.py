"""T5 as a headline method. It knows English only. torch is imported on use."""

from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd
from pydantic import Field

from crowdvoice.core.errors import UserError
from crowdvoice.models.encoders.pretrained import FILES, Checkpoint
from crowdvoice.models.headline.base import AbstractiveHeadliner
from crowdvoice.models.headline.guard import Proposal
from crowdvoice.models.headline.reranker import Drafts, Reranker, RerankerSettings
from crowdvoice.models.headline.titles import require_titles
from crowdvoice.models.interface import Method
from crowdvoice.models.nlp.lines import Lines
from crowdvoice.models.state import State
from crowdvoice.models.training.context import Context, Request
from crowdvoice.models.training.rows import distinct

FLAN_T5 = Checkpoint("google/flan-t5-small", "0fc9ddf78a1e988dac52e2dac162b0ede4fd74ab")
# What each place further down the beam costs a draft, in log odds of agreeing with its review.
BEAM_COST = 2.0


class T5Settings(RerankerSettings):
    """A pretrained T5, fine-tuned on your titles. It is slow without a GPU."""

    model: str | None = None
    """The folder of a T5 model. null downloads google/flan-t5-small."""
    steps: int = Field(3000, ge=1)
    """The most optimiser steps, each on 16 reviews. It stops once validation stops improving."""
    learning_rate: float = Field(0.0005, gt=0)
    """The learning rate of the AdamW optimiser."""
    beams: int = Field(4, ge=1, le=32)
    """The number of headlines that the beam search keeps at each word."""


class FineTuned(AbstractiveHeadliner):
    Settings = T5Settings

    def checkpoints(self) -> list[Checkpoint]:
        return [_checkpoint(self.settings.model)]

    def fit(
        self,
        labelled: pd.DataFrame,
        unlabelled: pd.DataFrame,
        context: Context,
        previous: Method | None,
    ) -> None:
        from crowdvoice.models.headline.t5.tuning import T5Network

        titled = require_titles(labelled[labelled["language"] == "en"], "English reviews")
        self.checkpoint = _checkpoint(self.settings.model)
        self.network = T5Network(self.checkpoint)
        self.reranker = Reranker.fit(self.settings, labelled, unlabelled, context)
        self.network.learn(titled, self.settings.steps, self.settings.learning_rate, context)
        # Untitled reviews may draw other stock phrases than the titled ones do.
        rows = distinct(pd.concat([labelled[unlabelled.columns], unlabelled]))
        self.learn_stock(rows[rows["language"] == "en"], context.request)

    def compose(self, reviews: pd.DataFrame, lines: Lines, request: Request) -> list[Proposal]:
        """A review in another language is left to the guard."""
        merits: list[dict[str, float]] = [{} for _ in range(len(reviews))]
        english = np.flatnonzero(reviews["language"] == "en")
        written = self.network.write(
            reviews["text"].iloc[english], self.settings.beams, request.device
        )
        for at, own in zip(english, written, strict=True):
            merits[at] = {text: -BEAM_COST * n for n, text in enumerate(dict.fromkeys(own))}
        positives = self.reranker.positives(reviews, request)
        return self.reranker.agreeing_first(reviews, Drafts.of(merits, reviews), positives, request)

    def state(self) -> State:
        own = State(self.network.weights(), asdict(self.checkpoint)).under("t5")
        return super().state() | own | self.reranker.state()

    def restore(self, state: State) -> None:
        from crowdvoice.models.headline.t5.tuning import T5Network

        super().restore(state)
        self.checkpoint = Checkpoint(**state.part("t5").values)
        self.network = T5Network(self.checkpoint, state.part("t5").arrays)
        self.reranker = Reranker.from_state(self.settings, state)


def _checkpoint(model: str | None) -> Checkpoint:
    if model is None:
        return FLAN_T5
    folder = Path(model).expanduser()
    if missing := [name for name in FILES if not (folder / name).is_file()]:
        raise UserError(f"headline.t5.model: {folder} has no {missing[0]}. Name a T5's folder.")
    return Checkpoint.in_folder(folder)
