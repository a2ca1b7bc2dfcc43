"""What every method trains with: its context and its step budget."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

import pandas as pd

from crowdvoice.config.section import Section
from crowdvoice.core.parquet import to_frame
from crowdvoice.core.progress import track
from crowdvoice.core.schema import ITEM_SCHEMA
from crowdvoice.models.encoders.cache import EncodingCache
from crowdvoice.models.encoders.word_vectors import WordVectors
from crowdvoice.models.training.checkpoints import SavedProgress

if TYPE_CHECKING:
    from crowdvoice.models.encoders.student import Student


class LossPoint(NamedTuple):
    """The mean loss since the point before. `step` counts all of the method's loops."""

    loop: str
    step: int
    training: float
    validation: float | None


@dataclass
class StepBudget:
    """Counts one method's optimiser steps, shows them, and ends a loop that has had its share."""

    max_steps: int
    taken: int = 0
    cut_short: bool = False
    losses: list[LossPoint] = field(default_factory=list)

    def allowance(self, planned: int, share: float = 1.0) -> int:
        """One loop may use up to `share` of the steps that are left."""
        return min(planned, int((self.max_steps - self.taken) * share))

    def steps(self, label: str, planned: int, share: float = 1.0) -> Iterator[int]:
        """Step numbers for one loop. A loop that stops by itself was not cut short."""
        allowed = self.allowance(planned, share)
        for step in track(range(allowed), label):
            self.taken += 1
            yield step
        self.cut_short |= allowed < planned


@dataclass(frozen=True)
class Request:
    """All that `predict` may know beyond its model and its rows.

    Attributes:
        options: the capability's settings, such as a digest's length.
        upstream: the output of each capability that this one needs, for these rows.
        device: "auto", "cpu" or "cuda".
        cache: where the pretrained encoder keeps its encodings, if anywhere.
        items: for a capability that `reads_items`, the described items, with reviews or without.
    """

    options: Section
    upstream: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    device: str = "auto"
    cache: EncodingCache | None = None
    items: pd.DataFrame = field(default_factory=lambda: to_frame(ITEM_SCHEMA.empty_table()))


@dataclass(frozen=True)
class Context:
    """What `fit` may use beyond its rows.

    Attributes:
        request: the options, upstream tables and device.
        vectors: gives the pipeline's word vectors. A method that uses them keeps its own copy,
            since retrained vectors are another space.
        encoder: the `encoder` setting, for `choose_encoder`.
        progress: where long loops save their progress, if anywhere.
        students: gives the encoder "fast", for each language that had enough text to teach one.
        teacher: their teacher's folder, unless it is the pinned model. It reads other languages.
    """

    request: Request
    vectors: Callable[[], WordVectors]
    seed: int
    budget: StepBudget
    encoder: str = "word2vec"
    progress: SavedProgress | None = None
    students: Callable[[], Mapping[str, "Student"]] = dict
    teacher: str | None = None
