"""The champion as a piece of work, with the requests that it is given."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd
import pyarrow as pa

from crowdvoice.core.parquet import to_frame
from crowdvoice.core.schema import ITEM_KEY
from crowdvoice.core.workspace import Workspace
from crowdvoice.models.encoders.encoder import FAST, WORD2VEC
from crowdvoice.models.model import Model
from crowdvoice.models.nlp.opinions import OPINIONS
from crowdvoice.models.persistence import SavedModel
from crowdvoice.models.training.context import Request
from crowdvoice.tasks.execution.machine import PARALLEL_STAGES, processes_for
from crowdvoice.tasks.storage.scores import Scores

Question = tuple[pa.Table, Request]


@dataclass(frozen=True)
class Predictor:
    """It travels to other processes as plain data, and each restores the model once."""

    saved: SavedModel

    @cached_property
    def model(self) -> Model:
        return self.saved.restored()

    def __call__(self, question: Question) -> pa.Table:
        reviews, request = question
        return self.model.predict(to_frame(reviews), request)

    def processes_for(self, rows: int) -> int:
        """A transformer takes all the cores by itself."""
        if self.saved.card["encoder"] not in (FAST, WORD2VEC):
            return 1
        return processes_for(rows, PARALLEL_STAGES, self.saved.card["capability"] == OPINIONS)


def read_needs(
    workspace: Workspace, needs: tuple[str, ...], index: pd.DataFrame
) -> dict[str, pa.Table]:
    return {need: Scores(workspace, need).of_reviews(index) for need in needs}


def with_upstream(request: Request, needs: Mapping[str, pa.Table], rows: pd.DataFrame) -> Request:
    """The request for these reviews: only their items, and `needs`, which is already of them."""
    upstream = {need: to_frame(scores) for need, scores in needs.items()}
    items = request.items.merge(rows[ITEM_KEY].drop_duplicates())
    return replace(request, upstream=upstream, items=items)
