"""How well the rest of an item bears out each of its texts. docs/rank.md gives the formulas."""

from collections.abc import Sequence

import numpy as np

from crowdvoice.models.rank.wording import Uses, Wording
from crowdvoice.models.state import Array

# Under 1, so that many points that some make outweigh a few that all make.
SUPPORT_POWER = 0.3
# Below this focus a text loses score faster than unrelated words can add to it.
FULL_FOCUS = 0.8
# A term's users are joined by this many of middling standing, so that a rare term stays neutral.
MIDDLING_USERS = 10
# Texts whose mean cosine reaches this are wordings of one statement, and only wording parts them.
PARAPHRASE_AGREEMENT = 0.3
TINY = 1e-12


def support_scores(texts: Sequence[Wording]) -> Array:
    """Scores for content and for phrasing, mixed by how alike the texts are. Their mean is 1."""
    phrases = Uses.of([text.phrases for text in texts])
    content = Uses.of([text.content for text in texts])
    alike = min(1.0, agreement(phrases) / PARAPHRASE_AGREEMENT)
    return alike * _scores(phrases) + (1 - alike) * _scores(content)


def agreement(uses: Uses) -> float:
    """The mean cosine between the term sets of two different texts."""
    unit = uses.sum_by_text()[uses.text] ** -0.5
    pairs = uses.text_count * (uses.text_count - 1)
    return float(unit @ uses.sum_of_others(unit)) / max(pairs, 1)


def standings(scores: Array) -> Array:
    """Percentiles from -0.5 to 0.5. Equal scores share one."""
    rounded = scores.round(9)
    ordered = np.sort(rounded)
    places = np.searchsorted(ordered, rounded, "left") + np.searchsorted(ordered, rounded, "right")
    return places / (2 * len(scores)) - 0.5


def _scores(uses: Uses) -> Array:
    others = uses.sum_of_others()
    support = (others / max(uses.text_count - 1, 1)) ** SUPPORT_POWER
    coverage = uses.sum_by_text(support)
    focus = coverage / (uses.sum_by_text() * support.sum() / max(len(support), 1) + TINY)
    discount = np.sqrt(focus) * np.minimum(1, focus / FULL_FOCUS) ** 2

    # Truth discovery's loop, once: a term is worth more if the texts that use it stand high.
    standing = standings(coverage * discount)
    trust = uses.sum_of_others(standing[uses.text]) / (others + MIDDLING_USERS)
    # The fewer the texts, the less their standings say, and the more every term counts alike.
    worth = support * np.maximum(0, trust + uses.text_count**-0.5)
    scores: Array = uses.sum_by_text(worth) * discount
    return scores / (float(scores.mean()) + TINY)
