"""Which of an item's main points each sentence makes. A point is a subject, praised or faulted."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from crowdvoice.core.language import has_han
from crowdvoice.models.digest.document import Quote
from crowdvoice.models.state import Array
from crowdvoice.models.themes.clauses import Clause
from crowdvoice.models.themes.phrases import built_in, raised_terms

MIN_SENTENCES, POINTS_A_SIDE = 5, 5


def main_points(quotes: Sequence[Quote], valences: Array) -> Array:
    """A row a sentence and a column a point: its count over that of its side's commonest, or 0."""
    raised = [_subjects(quote) for quote in quotes]
    columns = []
    for side in (valences < 0, valences > 0):
        counts = Counter(name for at in np.flatnonzero(side) for name in sorted(raised[at]))
        for name, count in counts.most_common(POINTS_A_SIDE):
            if count >= MIN_SENTENCES:
                makes = side & np.array([name in each for each in raised])
                # The lexicon's faint verdicts are often wrong, so only the firmer half count.
                makes &= np.abs(valences) >= np.median(np.abs(valences[makes]))
                columns.append(makes * count / max(counts.values()))
    return np.array(columns).reshape(-1, len(quotes)).T


def _subjects(quote: Quote) -> set[str]:
    known = built_in("zh" if has_han(quote.text) else "en").sure
    tokens, tags = list(quote.sentence["tokens"]), list(quote.sentence["tags"])
    whole = Clause("text", 0, len(quote.text), quote.text, tokens, tags, opens=True)
    return {known[term] for term in raised_terms(whole, known, known)}
