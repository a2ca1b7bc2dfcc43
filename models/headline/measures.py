"""How close headlines come to people's titles, and how far they can be trusted. All out of 100.

Each function takes prepared reviews with their `headline` and `sentiment`.
"""

import numpy as np
import pandas as pd

from crowdvoice.core.language import SUPPORTED_LANGUAGES
from crowdvoice.core.text import normalise
from crowdvoice.models.headline.guard import Denials
from crowdvoice.models.nlp.lexicon import contradicting, token_scores
from crowdvoice.models.nlp.lines import Lines, batches_of
from crowdvoice.models.nlp.rouge import mean_rouge
from crowdvoice.models.nlp.tokens import Tokens

MAX_STOCK_SHARE, MIN_STOCK_USES = 0.05, 10


def title_figures(answered: pd.DataFrame) -> dict[str, float]:
    figures = mean_rouge(list(answered["headline"]), [[title] for title in answered["title"]])
    if len(rated := answered[answered["label"].notna()]):
        is_right = (rated["sentiment"] == "positive") == (rated["label"] == 1)
        figures["accuracy"] = 100 * float(is_right.mean())
    return figures


def trust_figures(answered: pd.DataFrame) -> dict[str, float]:
    """`gives_verdict`: the headline's own words say what its sentiment does."""
    # The word lists that judge this know no other language.
    answered = answered[answered["language"].isin(SUPPORTED_LANGUAGES)]
    if answered.empty:
        return dict.fromkeys(("drops_negation", "contradicts", "gives_verdict", "commonest"), 0.0)
    found = pd.concat(map(_findings, batches_of(answered)))
    distinct = answered.drop_duplicates("text_hash")["headline"].map(normalise)
    shares = {name: found[name].mean() for name in found.columns}
    shares["commonest"] = distinct.value_counts(normalize=True).max()
    return {name: 100 * float(share) for name, share in shares.items()}


def has_stock_phrase(answered: pd.DataFrame) -> bool:
    """One headline over too many texts. Those that say it themselves do not count."""
    distinct = answered.drop_duplicates("text_hash")
    pairs = zip(map(normalise, distinct["headline"]), map(normalise, distinct["text"]), strict=True)
    uses = pd.Series([headline for headline, text in pairs if headline not in text]).value_counts()
    return bool((uses > max(MAX_STOCK_SHARE * len(distinct), MIN_STOCK_USES)).any())


def _findings(answered: pd.DataFrame) -> pd.DataFrame:
    headlines = Tokens.of_texts(answered["headline"].tolist())
    denials = Denials(Lines.of(answered).tokens)
    positives = (answered["sentiment"] == "positive").to_numpy()
    return pd.DataFrame(
        {
            "drops_negation": denials.dropped(headlines, np.arange(len(answered))),
            "contradicts": contradicting(token_scores(headlines), positives),
            "gives_verdict": contradicting(token_scores(headlines), ~positives),
        }
    )
