"""Judges a clause: whether it voices an opinion, and which. Its review's stars break ties."""

import json
from importlib.resources import files

import numpy as np
import pandas as pd
from scipy.special import expit

from crowdvoice.models.encoders.encoder import Encoder, spread_of
from crowdvoice.models.nlp.lexicon import built_in_examples, lexicon_probabilities, lexicon_scores
from crowdvoice.models.nlp.tokens import Tokens
from crowdvoice.models.state import Array
from crowdvoice.models.training.context import Request

PENALTY = 2.0
# Logistic regressions on 300 model-labelled development mentions gave these weights.
VALENCE, TONE, PRAISE_BIAS = 6.9, 2.0, -1.1
CERTAINTY, OPINION, FIRM_TERM, CONFIDENCE_BIAS = 0.28, 1.1, 0.8, -1.3
# Without an encoder: one mild word outweighs the stars, and makes a doubtful term count.
LEXICON_VALENCE, LEXICON_TONE = 6.0, 1.2
BLUNT_CONFIDENCE = 0.7


def fit_judge(language: str, encoder: Encoder, request: Request) -> Array:
    """Weights on an encoding, then a bias: a column for valence, and one for opinion."""
    from sklearn.linear_model import Ridge

    clauses = json.loads(files(__package__).joinpath("examples.json").read_bytes())
    paired = [*built_in_examples(language)["text"], *np.ravel(clauses[language]).tolist()]
    neutral = clauses["neutral"][language]
    texts = paired + neutral
    examples = pd.DataFrame({"text": texts, "sentences": Tokens.of_texts(texts).as_column()})
    encodings = encoder.encode(examples, request)
    mean, scale = encodings.mean(axis=0), spread_of(encodings)
    rows = (encodings - mean) / scale
    valences = np.r_[np.tile([1, -1], len(paired) // 2), np.zeros(len(neutral))]
    balancing = np.where(valences, 1, len(paired) / len(neutral))
    fitted = (
        Ridge(PENALTY).fit(rows, valences),
        Ridge(PENALTY / 2).fit(rows, np.where(valences, 1, -1), balancing),
    )
    return np.column_stack(
        [
            np.append(each.coef_ / scale, each.intercept_ - each.coef_ / scale @ mean)
            for each in fitted
        ]
    )


def judge_encoded(mentions: pd.DataFrame, encodings: Array, judge: Array) -> Array:
    """For each mention, its probability of being praise, and of being right and an opinion."""
    valence, opinion = (encodings.astype(float) @ judge[:-1] + judge[-1]).T
    praise = VALENCE * valence + TONE * mentions["tone"].to_numpy() + PRAISE_BIAS
    firmness = FIRM_TERM * mentions["is_firm"].to_numpy()
    confidence = CERTAINTY * np.abs(praise) + OPINION * opinion + firmness + CONFIDENCE_BIAS
    return np.column_stack([expit(praise), expit(confidence)])


def judge_by_words(mentions: pd.DataFrame) -> Array:
    """As `judge_encoded`, from the word lists."""
    valence = lexicon_scores(mentions)
    praise = LEXICON_VALENCE * valence + LEXICON_TONE * mentions["tone"].to_numpy()
    counts = mentions["is_firm"].to_numpy() | (valence != 0)
    return np.column_stack(
        [expit(praise), np.where(counts, BLUNT_CONFIDENCE, 1 - BLUNT_CONFIDENCE)]
    )


def tones_of(reviews: pd.DataFrame) -> Array:
    """For each review, from -1 to 1: by its stars or label, or else by its polar words."""
    stars = (2 * (reviews["rating"] - 1) / (reviews["rating_max"] - 1) - 1).clip(-1, 1)
    tones: Array = stars.fillna(2 * reviews["label"].astype(float) - 1).to_numpy(float, copy=True)
    tones[np.isnan(tones)] = lexicon_probabilities(reviews[np.isnan(tones)]) - 0.5
    return tones
