"""Random sentences: what any method must beat to have learned anything."""

import numpy as np
import pandas as pd

from crowdvoice.core.hashing import hash_fraction
from crowdvoice.models.digest.document import Document, pick_by_score
from crowdvoice.models.digest.picker import SentencePicker
from crowdvoice.models.interface import Method
from crowdvoice.models.state import State
from crowdvoice.models.training import Context


class Chance(SentencePicker):
    def fit(
        self,
        labelled: pd.DataFrame,
        unlabelled: pd.DataFrame,
        context: Context,
        previous: Method | None,
    ) -> None:
        self.seed = context.seed

    def pick(self, document: Document) -> list[int]:
        # A hash, not a generator: the draw must not depend on which items came before.
        draws = [hash_fraction(self.seed, quote.text) for quote in document.quotes]
        return pick_by_score(document, np.array(draws))

    def state(self) -> State:
        return State(values={"seed": self.seed})

    def restore(self, state: State) -> None:
        self.seed = state.values["seed"]
