"""Our best method: a credible text says much that others bear out, and little else.

docs/methods/rank.md gives the steps.
"""

import numpy as np
import pandas as pd
from pydantic import Field

from crowdvoice.config.section import Section
from crowdvoice.core.schema import ITEM_KEY
from crowdvoice.models.interface import Method
from crowdvoice.models.rank.base import Ranker, Verdict
from crowdvoice.models.rank.item import Item, read_items
from crowdvoice.models.rank.noise import find_noise
from crowdvoice.models.rank.reputation import learn_reputations, reputations_of
from crowdvoice.models.rank.texts import TermMatrix, Texts
from crowdvoice.models.state import Array, State
from crowdvoice.models.training.context import Context

# An author starts as if middling on this many items, so a short record moves little.
MIDDLING_ITEMS = 5
# Under 1, so that many points that some make outweigh a few that all make.
SUPPORT_POWER = 0.3
# Below this focus a text loses score faster than unrelated words can add to it.
FULL_FOCUS = 0.8
# A term's users are joined by this many of middling standing, so that a rare term stays neutral.
MIDDLING_USERS = 10
# Texts whose mean cosine reaches this say one thing, and differ only in their wording.
PARAPHRASE_AGREEMENT = 0.3
TINY = 1e-12


class ConsensusSettings(Section):
    """The default method."""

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
        judged = ((item, percentiles(_judge_texts(item).scores)) for item in compared)
        self.reputations = learn_reputations(judged, neutral=0.0, neutral_items=MIDDLING_ITEMS)

    def judge(self, item: Item) -> Verdict:
        verdict = _judge_texts(item)
        reputation = reputations_of(self.reputations, item, unknown=0.0)
        scores = verdict.scores * np.exp(self.settings.author_weight * reputation)
        return Verdict(scores, verdict.is_noise)

    def state(self) -> State:
        return State(values={"records": self.reputations})

    def restore(self, state: State) -> None:
        self.reputations = state.values["records"]


def _judge_texts(item: Item) -> Verdict:
    is_noise = find_noise(item.texts, item.languages)
    scores = np.zeros(len(item.texts))
    if len(kept := np.flatnonzero(~is_noise)):
        scores[kept] = support_scores(item.texts[kept])
    return Verdict(scores, is_noise)


def support_scores(texts: Texts) -> Array:
    """Scores for content and for phrasing, mixed by how alike the texts are. Their mean is 1."""
    phrases, content = TermMatrix(texts.phrases()), TermMatrix(texts.content())
    alike = min(1.0, agreement(phrases) / PARAPHRASE_AGREEMENT)
    return alike * _scores(phrases) + (1 - alike) * _scores(content)


def agreement(matrix: TermMatrix) -> float:
    """The mean cosine between the term sets of two different texts."""
    sums = matrix.sum_by_term((np.maximum(matrix.sizes, 1) ** -0.5)[matrix.text])
    pairs = matrix.text_count * (matrix.text_count - 1)
    # The squares hold every two texts' cosine, and a 1 for each text with itself.
    return max(float((sums**2).sum() - np.count_nonzero(matrix.sizes)), 0) / max(pairs, 1)


def percentiles(scores: Array) -> Array:
    """Percentiles from -0.5 to 0.5. Equal scores share one."""
    rounded = scores.round(9)
    ordered = np.sort(rounded)
    places = np.searchsorted(ordered, rounded, "left") + np.searchsorted(ordered, rounded, "right")
    return places / (2 * len(scores)) - 0.5


def _scores(matrix: TermMatrix) -> Array:
    others = matrix.others
    support = (others / max(matrix.text_count - 1, 1)) ** SUPPORT_POWER
    coverage = matrix.sum_by_text(matrix.by_use(support))
    focus = coverage / (matrix.sizes * coverage.sum() / max(len(matrix.text), 1) + TINY)
    discount = np.sqrt(focus) * np.minimum(1, focus / FULL_FOCUS) ** 2

    # Truth discovery's loop, once: a term is worth more if the texts that use it stand high.
    # The steps are in place, since a large item has millions of uses.
    trust = percentiles(coverage * discount)[matrix.text]
    np.subtract(matrix.by_use(matrix.sum_by_term(trust)), trust, out=trust)
    trust /= matrix.by_use(others + MIDDLING_USERS)
    # The fewer the texts, the less their percentiles say, and the more every term counts alike.
    trust += matrix.text_count**-0.5
    worth = np.maximum(trust, 0, out=trust)
    worth *= matrix.by_use(support)
    scores: Array = matrix.sum_by_text(worth) * discount
    return scores / (float(scores.mean()) + TINY)
