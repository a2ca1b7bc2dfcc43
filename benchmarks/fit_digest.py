"""Fits models/digest/expectation.json on the digest benchmark's training files.

Usage: python benchmarks/fit_digest.py [MIRROR]
"""

import json
import sys
from collections import Counter
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.linear_model import PoissonRegressor

from crowdvoice.bench.digest import TRAINING_FILES, SummarySet, read_set
from crowdvoice.core.text import tag_tokens
from crowdvoice.models.digest.document import make_documents
from crowdvoice.models.digest.expectation import grams_of, measure_usage
from crowdvoice.models.digest.options import DigestSettings

TARGET = Path(__file__).parents[1] / "models" / "digest" / "expectation.json"
# A word has a leaning of its own if this many items use it.
MIN_ITEMS = 10
PENALTY = 0.5


def fit(sets: list[SummarySet], length: int) -> dict[str, object]:
    grams, features, counts = [], [], []
    for each in sets:
        for item, reviews in each.reviews.groupby("item_id"):
            [document] = make_documents(reviews, DigestSettings())
            usage, summaries = measure_usage(document.quotes, length), each.references[str(item)]
            tagged = (zip(*tag_tokens(summary), strict=True) for summary in summaries)
            said = Counter(gram for pair in tagged for gram in grams_of(*pair, length))
            grams += usage.grams
            features.append(usage.features)
            counts += [said[gram] / len(summaries) for gram in usage.grams]
    common = sorted(gram for gram, items in Counter(grams).items() if items >= MIN_ITEMS)
    shared = np.vstack(features)
    own = sparse.csr_array(np.array(grams)[:, None] == np.array(common))
    model = PoissonRegressor(alpha=PENALTY / len(grams), fit_intercept=False, max_iter=1000)
    weights = model.fit(sparse.hstack([shared, own]).tocsr(), counts).coef_.round(2).tolist()
    leanings = dict(zip(common, weights[shared.shape[1] :], strict=True))
    return {"weights": weights[: shared.shape[1]], "leanings": leanings}


if __name__ == "__main__":
    training = [read_set(name, *sys.argv[1:2]) for name in TRAINING_FILES]
    about = "Fitted by benchmarks/fit_digest.py on the CopyCat and FewSum summaries."
    fitted = {"about": about, **{str(length): fit(training, length) for length in (1, 2)}}
    lines = (f" {json.dumps(key)}: {json.dumps(value)}" for key, value in fitted.items())
    TARGET.write_text("{\n" + ",\n".join(lines) + "\n}\n")
