"""Fits the built-in phrase scorer on the device reviews and the Chinese book reviews.

Usage: python -m crowdvoice.bench.headline.fit_weights [MIRROR]
"""

import json
import sys

import pandas as pd

from crowdvoice.bench.headline.sets import DEVICES, load_chinese, load_english
from crowdvoice.core.text import NOUN
from crowdvoice.models.headline.phrase.method import training_tables
from crowdvoice.models.headline.phrase.rates import Rates, keys_of
from crowdvoice.models.headline.phrase.scorer import WEIGHTS_FILE, Scorer
from crowdvoice.models.headline.titles import titled_rows
from crowdvoice.models.nlp.lexicon import is_polar

# A word has a rate of its own if this share of the reviews use it.
MIN_SHARE = 0.005
# So that a user's own titles soon outweigh these.
MOST_USES = 60


def fit(reviews: pd.DataFrame) -> dict[str, object]:
    """Nouns get no rate: which of them matter depends on what is reviewed."""
    examples = training_tables(titled_rows(reviews))
    assert examples
    tables, titles = examples
    words = tables.words
    general = words[(words["tag"] != NOUN) | words["word"].astype(str).map(is_polar)]
    keys = {key for level in (("word",), ("word", "side")) for key in keys_of(general, level)}
    counts = Rates.of(words, tables.shares_in(titles)).counts
    is_kept = counts.index.isin(keys) | counts.index.str.startswith("tag|")
    counts = counts[is_kept & (counts["used"] >= MIN_SHARE * len(titles))]
    scorer = Scorer.fit(tables, titles, Rates(counts))
    lighter = counts.mul((MOST_USES / counts["used"]).clip(upper=1), axis=0).round(1)
    return scorer.as_json() | {"rates": Rates(lighter).as_json()}


if __name__ == "__main__":
    mirror = sys.argv[1] if sys.argv[1:] else None
    english = load_english(mirror).training
    fitted = {
        "about": "Fitted on amazon-devices and zh-amazon's books.",
        "en": fit(english[english["domain"] == DEVICES]),
        "zh": fit(load_chinese(mirror).training),
    }
    lines = (f' "{key}": {json.dumps(value, ensure_ascii=False)}' for key, value in fitted.items())
    WEIGHTS_FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
