"""Our best method: a credible text says much that others bear out, and little else."""

import numpy as np
import pandas as pd
from pydantic import Field

from crowdvoice.config.section import Section
from crowdvoice.core.schema import ITEM_KEY
from crowdvoice.models.interface import Method
from crowdvoice.models.rank.item import Item, read_items
from crowdvoice.models.rank.noise import find_noise
from crowdvoice.models.rank.ranker import Ranker, Verdict
from crowdvoice.models.rank.records import learn_records, look_up
from crowdvoice.models.rank.support import standings, support_scores
from crowdvoice.models.state import State
from crowdvoice.models.training.context import Context

# An author starts as if middling on this many items, so a short record moves little.
MIDDLING_ITEMS = 5


class ConsensusSettings(Section):
    """Our best method."""

    author_weight: float = Field(0.25, ge=0, le=10)
    """How much an author's record on other items counts. 0 ignores authors."""


class Consensus(Ranker):
    Settings = ConsensusSettings

    def fit(
        self,
        labelled: pd.DataFrame,
        unlabelled: pd.DataFrame,
        context: Context,
        previous: Method | None,
    ) -> None:
        reviews = pd.concat([labelled, unlabelled], ignore_index=True)
        is_signed = reviews.groupby(ITEM_KEY)["author_id"].transform("count") > 0
        items = read_items(reviews[is_signed], "authors' records")
        compared = (item for item in items if len(item.texts) > 1)
        judged = ((item, standings(_judge_texts(item).scores)) for item in compared)
        self.records = learn_records(judged, neutral=0.0, neutral_items=MIDDLING_ITEMS)

    def judge(self, item: Item) -> Verdict:
        verdict = _judge_texts(item)
        record = look_up(self.records, item, unknown=0.0)
        scores = verdict.scores * np.exp(self.settings.author_weight * record)
        return Verdict(scores, verdict.is_noise)

    def state(self) -> State:
        return State(values={"records": self.records})

    def restore(self, state: State) -> None:
        self.records = state.values["records"]


def _judge_texts(item: Item) -> Verdict:
    is_noise = find_noise(item.texts, item.languages)
    scores = np.zeros(len(item.texts))
    if len(kept := np.flatnonzero(~is_noise)):
        scores[kept] = support_scores(item.texts[kept])
    return Verdict(scores, is_noise)
