"""The two sets, each with its human judgements kept apart, and how methods are fitted on them."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

import pandas as pd
from nltk.translate.gleu_score import sentence_gleu

from crowdvoice.bench.fitting import System, context_for, request_for, word_vectors
from crowdvoice.core.hashing import hash_fraction
from crowdvoice.core.parquet import to_frame
from crowdvoice.core.preparation import prepare_reviews
from crowdvoice.core.schema import ITEM_KEY
from crowdvoice.core.workspace import PathLike
from crowdvoice.datasets.answers import read_answers, read_asap_scores, read_true_translations
from crowdvoice.datasets.catalog import download
from crowdvoice.models.catalogue import CAPABILITIES
from crowdvoice.models.encoders.word_vectors import WordVectors
from crowdvoice.models.interface import Predictor
from crowdvoice.models.rank.settings import VECTOR_METHODS

TOPS = (10, 30, 50, 70, 90)
_TOKEN = re.compile(r"\w+|[^\w\s]")
RANK = CAPABILITIES["rank"]
# A method with nothing random in it, not even word vectors, runs once.
SEEDS = {name: 1 for name in RANK.methods if name not in VECTOR_METHODS} | {
    "paper": 10,
    "random": 10,
}
OTHER_SEEDS = 5


@dataclass(frozen=True)
class AnswerSet:
    """Answers for the methods, and what only the measure sees.

    Attributes:
        judgements: review_id, `quality`, and whether its item `is_held_out` from all tuning.
        measure: the figures of a ranking that has been joined to its judgements.
    """

    name: str
    answers: pd.DataFrame
    judgements: pd.DataFrame
    measure: Callable[[pd.DataFrame], dict[str, float]]

    def figures(self, ranked: pd.DataFrame) -> dict[str, dict[str, float]]:
        """By the name of each table: the whole set's, and its held-out items'."""
        judged = ranked.merge(self.judgements, on="review_id")
        return {
            self.name: self.measure(judged),
            f"{self.name}, held out": self.measure(judged[judged["is_held_out"]]),
        }


def load_asap(mirror: PathLike | None) -> AnswerSet:
    """The even prompts are held out: both halves then have science, biology and English."""
    folder = download("asap-sas", mirror)
    answers = prepare_reviews(read_answers("asap-sas", folder))
    judgements = answers[["review_id"]].assign(
        quality=answers["review_id"].map(read_asap_scores(folder)),
        is_held_out=answers["item_id"].astype(int) % 2 == 0,
    )
    return AnswerSet("ASAP-SAS", answers, judgements, measure_top_scores)


def load_crowdwsa(mirror: PathLike | None) -> AnswerSet:
    folder = download("crowdwsa", mirror)
    answers = prepare_reviews(read_answers("crowdwsa", folder))
    truths = read_true_translations(folder)
    keys = list(answers[ITEM_KEY].itertuples(index=False, name=None))
    judgements = answers[["review_id"]].assign(
        quality=[gleu(text, truths[key]) for key, text in zip(keys, answers["text"], strict=True)],
        is_held_out=[hash_fraction("development", *key) >= 0.5 for key in keys],
    )
    return AnswerSet("CrowdWSA", answers, judgements, measure_top_answer)


def gleu(text: str, reference: str) -> float:
    return float(sentence_gleu([_TOKEN.findall(reference.lower())], _TOKEN.findall(text.lower())))


def measure_top_scores(judged: pd.DataFrame) -> dict[str, float]:
    """The mean score of an item's top k over its highest, and Spearman's correlation."""
    items = [rows for _, rows in judged.sort_values("rank").groupby(ITEM_KEY)]
    tops = {
        f"k={k}": fmean(rows["quality"].iloc[:k].mean() / rows["quality"].max() for rows in items)
        for k in TOPS
    }
    spearman = fmean(rows["credibility"].corr(rows["quality"], "spearman") for rows in items)
    return {**tops, "top k": fmean(tops.values()), "spearman": spearman}


def measure_top_answer(judged: pd.DataFrame) -> dict[str, float]:
    by_domain = judged[judged["rank"] == 1].groupby("domain")["quality"].mean()
    return {**{str(name): mean for name, mean in by_domain.items()}, "gleu": by_domain.mean()}


def systems_by_seed(systems: Sequence[System]) -> dict[int, list[System]]:
    counts = [SEEDS.get(each.label, OTHER_SEEDS) for each in systems]
    return {
        seed: [each for each, count in zip(systems, counts, strict=True) if seed < count]
        for seed in range(max(counts))
    }


@dataclass(frozen=True)
class Fitter:
    """As in `crowdvoice rank`, the word vectors follow the seed. Its systems share them."""

    answers: pd.DataFrame
    seed: int

    @cached_property
    def vectors(self) -> WordVectors:
        return word_vectors(self.answers, self.seed)

    def fit(self, system: System) -> Predictor:
        request = request_for(RANK)
        context = context_for(request, lambda: self.vectors, self.seed)
        model = system.fit(RANK, self.answers[:0], self.answers, context)
        return lambda rows: to_frame(model.predict(rows, request))
