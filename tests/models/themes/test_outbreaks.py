import numpy as np
import pandas as pd
import pytest

from crowdvoice.models.encoders.word_vectors import unit
from crowdvoice.models.themes.meanings.vectors import POINT_WIDTH, Meanings
from crowdvoice.models.themes.points.baseline import Baseline
from crowdvoice.models.themes.points.grouping import Centres
from crowdvoice.models.themes.points.opinions import Sample
from crowdvoice.models.themes.points.outbreaks import find_outbreaks

AXES = np.eye(POINT_WIDTH, dtype=np.float32)
KNOWN = Centres.at(AXES[:10], np.zeros(10, bool))


def wordings(draw, problems, cosine):
    noise = unit(draw.normal(size=(len(problems), POINT_WIDTH)))
    return unit(cosine * AXES[problems] + (1 - cosine**2) ** 0.5 * noise)


def as_sample(vectors):
    sure = np.ones(len(vectors))
    table = pd.DataFrame({"review_id": range(len(sure)), "item_id": "a", "confidence": sure})
    meanings = Meanings(vectors, vectors, sure, sure)
    return Sample(table, table.assign(is_praise=False), meanings, meanings[:0])


@pytest.mark.parametrize(("share_before", "outbreaks"), [(0, 2), (0.08, 0)])
def test_loosely_worded_problems_are_told_apart_and_found_only_if_they_rose(
    share_before, outbreaks
):
    draw = np.random.default_rng(0)

    def complaints(count, share):
        new = np.repeat([10, 11], round(count * share))
        usual = draw.integers(10, size=count - len(new))
        return np.vstack([wordings(draw, new, 0.55), wordings(draw, usual, 0.8)])

    baseline, latest = Baseline(complaints(2000, share_before), 2000), complaints(300, 0.08)
    found = find_outbreaks(as_sample(latest), KNOWN, baseline, least=9)
    assert len(found) == outbreaks
    labels = (KNOWN + found).label(as_sample(latest))
    for point in range(len(KNOWN), len(KNOWN) + outbreaks):
        members = np.flatnonzero(labels == point)
        assert len(members) >= 16
        assert len(set(members // 24)) == 1
