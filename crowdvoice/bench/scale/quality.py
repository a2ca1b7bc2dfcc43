"""The F1 of complaints under `encoder: fast`, beside that under `best`."""

from collections.abc import Iterator

import pandas as pd

from crowdvoice.bench.fitting import context_for, read_reviews, request_for, word_vectors
from crowdvoice.bench.opinions.measures import figures
from crowdvoice.bench.opinions.suite import as_reviews, find, test_sets
from crowdvoice.core.parquet import to_frame
from crowdvoice.core.preparation import prepare_reviews
from crowdvoice.core.workspace import PathLike
from crowdvoice.models.catalogue import CAPABILITIES
from crowdvoice.models.encoders.encoder import BEST, FAST
from crowdvoice.models.model import fit_model

OPINIONS = CAPABILITIES["opinions"]
# For the test sets whose names start so, a store of like reviews. The others have none.
STORES = {"dmaste": "amazon-2018", "diaasq-zh": "zh-shopping", "bank-apps": "bank-apps"}
MOST_REVIEWS = 20_000


def fast_and_best(mirror: PathLike | None) -> Iterator[tuple[str, float, float]]:
    """By test set. The student is taught on none of the tested reviews."""
    every = dict(test_sets(mirror))
    for start, store in STORES.items():
        own = {name: examples for name, examples in every.items() if name.startswith(start)}
        tested = {each.text for examples in own.values() for each in examples}
        rows = read_reviews(store, mirror)
        rows = rows[~rows["text"].isin(tested)].sample(frac=1, random_state=0)[:MOST_REVIEWS]
        lessons = prepare_reviews(rows)
        context = context_for(
            request_for(OPINIONS), lambda: word_vectors(pd.DataFrame()), encoder=FAST
        )
        model = fit_model(OPINIONS, "reader", lessons[:0], lessons, context)
        for name, examples in own.items():
            fast = to_frame(model.predict(as_reviews(examples), context.request))
            best = find("opinions", "reader", BEST, examples)
            yield name, figures(examples, fast)["complaints"], figures(examples, best)["complaints"]
