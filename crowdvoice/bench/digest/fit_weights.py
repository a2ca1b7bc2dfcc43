"""Fits the weights of `ExpectedCounts` on the digest benchmark's training files.

Usage: python -m crowdvoice.bench.digest.fit_weights [MIRROR]
"""

import json
import sys
from collections import Counter
from itertools import pairwise

import numpy as np
from scipy import sparse
from sklearn.linear_model import PoissonRegressor

from crowdvoice.bench.digest.sets import TRAINING_FILES, SummarySet, read_set
from crowdvoice.core.text import split_words
from crowdvoice.models.digest.balanced.expected_counts import WEIGHTS_FILE, GramUsage
from crowdvoice.models.digest.document import make_documents
from crowdvoice.models.digest.settings import DigestSettings
from crowdvoice.models.nlp.terms import stem

# A word has a leaning of its own if this many items use it.
MIN_ITEMS = 10
PENALTY = 0.5


def grams_of(summary: str, length: int) -> list[str]:
    words = [stem(token) for token in split_words(summary)]
    return words if length == 1 else list(map(" ".join, pairwise(words)))


def fit(sets: list[SummarySet], length: int) -> dict[str, object]:
    grams, features, counts = [], [], []
    for each in sets:
        for document in make_documents(each.reviews, DigestSettings()):
            usage, summaries = GramUsage.of(document), each.references[document.item[1]]
            said = Counter(gram for summary in summaries for gram in grams_of(summary, length))
            for gram, own in zip(
                usage.spelled(document.sentences.stems), usage.features.T, strict=True
            ):
                if len(gram.split()) == length:
                    grams.append(gram)
                    features.append(own)
                    counts.append(said[gram] / len(summaries))
    common = sorted(gram for gram, items in Counter(grams).items() if items >= MIN_ITEMS)
    shared = np.vstack(features)
    own = sparse.csr_array(np.array(grams)[:, None] == np.array(common))
    model = PoissonRegressor(alpha=PENALTY / len(grams), fit_intercept=False, max_iter=1000)
    weights = model.fit(sparse.hstack([shared, own]).tocsr(), counts).coef_.round(2).tolist()
    leanings = dict(zip(common, weights[shared.shape[1] :], strict=True))
    return {"weights": weights[: shared.shape[1]], "leanings": leanings}


if __name__ == "__main__":
    training = [read_set(name, *sys.argv[1:2]) for name in TRAINING_FILES]
    about = "Fitted by crowdvoice/bench/digest/fit_weights.py on the CopyCat and FewSum summaries."
    fitted = {"about": about, **{str(length): fit(training, length) for length in (1, 2)}}
    lines = (f" {json.dumps(key)}: {json.dumps(value)}" for key, value in fitted.items())
    WEIGHTS_FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n")
