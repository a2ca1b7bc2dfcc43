"""Which of an item's main points each sentence makes. A point is a subject, praised or faulted."""

import numpy as np

from crowdvoice.models.digest.sentences import Sentences
from crowdvoice.models.nlp.subjects import built_in, subjects_raised
from crowdvoice.models.state import Array

MIN_SENTENCES, POINTS_A_SIDE = 5, 5


def find_subjects(sentences: Sentences) -> Array:
    """Whether each sentence raises each built-in subject. The columns are in the names' order."""
    known = {language: built_in(language).sure for language in ("en", "zh")}
    names = sorted({name for each in known.values() for name in each.values()})
    columns = {name: column for column, name in enumerate(names)}
    raises = np.zeros((len(sentences.texts), len(names)), bool)
    for language, is_in_it in (("en", ~sentences.is_chinese), ("zh", sentences.is_chinese)):
        if is_in_it.any():
            rows, raised = subjects_raised(sentences.tokens, known[language])
            is_kept = is_in_it[rows]
            raises[rows[is_kept], [columns[name] for name in raised[is_kept]]] = True
    return raises


def main_points(raises: Array, valences: Array) -> Array:
    """A row a sentence and a column a point: its count over that of its side's commonest, or 0."""
    columns, strengths = [], np.abs(valences)
    for side in (valences < 0, valences > 0):
        rows = np.flatnonzero(side)
        raised = raises[rows]
        counts = raised.sum(axis=0)
        if not len(common := np.flatnonzero(counts >= MIN_SENTENCES)):
            continue
        # Of subjects that are as common, the one raised first.
        order = np.lexsort((raised[:, common].argmax(axis=0), -counts[common]))
        for subject in common[order[:POINTS_A_SIDE]]:
            # The lexicon's faint verdicts are often wrong, so only the firmer half count.
            makers = rows[raised[:, subject]]
            middle = np.sort(strengths[makers])[len(makers) // 2]
            columns.append(np.zeros(len(valences)))
            columns[-1][makers[strengths[makers] >= middle]] = counts[subject] / counts.max()
    return np.array(columns).reshape(-1, len(valences)).T
