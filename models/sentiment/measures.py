"""How well probabilities match labels, each figure out of 100."""

import numpy as np

from crowdvoice.models.state import Array

BINS = 10


def polarity_figures(p_positive: Array, labels: Array) -> dict[str, float]:
    """Calibration error is the mean gap to the true share of positives, over ten equal bins."""
    right = (p_positive >= 0.5) == labels
    bins = np.minimum(p_positive * BINS, BINS - 1).astype(int)
    figures = {
        "accuracy": right.mean(),
        "balanced": np.mean([right[labels == label].mean() for label in np.unique(labels)]),
        "calibration_error": np.abs(np.bincount(bins, p_positive - labels)).sum() / len(labels),
    }
    return {name: 100 * float(value) for name, value in figures.items()}
