"""How close headlines come to people's titles, and how far they can be trusted. All out of 100.

Each function takes prepared reviews with their `headline` and `sentiment`.
"""

from statistics import fmean

import pandas as pd

from crowdvoice.core.text import normalise
from crowdvoice.models.headline.guard import contradicts
from crowdvoice.models.headline.negation import drops_negation
from crowdvoice.models.headline.wording import lines_of
from crowdvoice.models.rouge import mean_rouge

MAX_STOCK_SHARE, MIN_STOCK_USES = 0.05, 10


def title_figures(answered: pd.DataFrame) -> dict[str, float]:
    figures = mean_rouge(list(answered["headline"]), [[title] for title in answered["title"]])
    if len(rated := answered[answered["label"].notna()]):
        is_right = (rated["sentiment"] == "positive") == (rated["label"] == 1)
        figures["accuracy"] = 100 * float(is_right.mean())
    return figures


def trust_figures(answered: pd.DataFrame) -> dict[str, float]:
    """`gives_verdict`: the headline's own words say what its sentiment does."""
    headlines, is_positive = answered["headline"], answered["sentiment"] == "positive"
    lines = lines_of(answered)
    distinct = answered.drop_duplicates("text_hash")["headline"].map(normalise)
    return {
        "drops_negation": 100 * fmean(map(drops_negation, headlines, lines)),
        "contradicts": 100 * fmean(map(contradicts, headlines, is_positive)),
        "gives_verdict": 100 * fmean(map(contradicts, headlines, ~is_positive)),
        "commonest": 100 * float(distinct.value_counts(normalize=True).max()),
    }


def has_stock_phrase(answered: pd.DataFrame) -> bool:
    """One headline over too many texts. Those that say it themselves do not count."""
    distinct = answered.drop_duplicates("text_hash")
    pairs = zip(map(normalise, distinct["headline"]), map(normalise, distinct["text"]), strict=True)
    uses = pd.Series([headline for headline, text in pairs if headline not in text]).value_counts()
    return bool((uses > max(MAX_STOCK_SHARE * len(distinct), MIN_STOCK_USES)).any())
