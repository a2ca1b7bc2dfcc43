"""The parts of `bench scale` that time one capability, from raw text, against its peer.

No time includes loading a model.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

import pandas as pd

from crowdvoice.bench.classifiers import english_judge
from crowdvoice.bench.digest.peers import sumy_lexrank
from crowdvoice.bench.fitting import context_for, request_for, word_vectors
from crowdvoice.bench.sentiment.trials import blind
from crowdvoice.config.stages import EmbedSettings
from crowdvoice.core.parquet import to_frame
from crowdvoice.core.preparation import prepare_reviews
from crowdvoice.models.catalogue import CAPABILITIES
from crowdvoice.models.digest.settings import DigestSettings
from crowdvoice.models.encoders.distilling import Distillery
from crowdvoice.models.encoders.encoder import BEST, FAST, WORD2VEC
from crowdvoice.models.encoders.pretrained import Checkpoint
from crowdvoice.models.encoders.student import Student
from crowdvoice.models.encoders.transformer import Transformer
from crowdvoice.models.interface import Capability
from crowdvoice.models.model import Model, fit_model
from crowdvoice.models.needs import with_needs
from crowdvoice.models.sentiment.labels import labels_of
from crowdvoice.models.training.context import Context, Request
from crowdvoice.models.training.rows import distinct

T = TypeVar("T")

MINILM = Checkpoint(
    "sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
)
WARM_UP_TEXTS = 20
SENTIMENT, DIGEST = CAPABILITIES["sentiment"], CAPABILITIES["digest"]


def timed(work: Callable[[], T]) -> tuple[T, float]:
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def minilm_seconds(texts: Sequence[str]) -> float:
    encoder = Transformer(MINILM, "cpu")
    encoder.encode(texts[:WARM_UP_TEXTS])
    return timed(lambda: encoder.encode(texts))[1]


@dataclass(frozen=True)
class Trial:
    seconds: float
    accuracy: float


@dataclass(frozen=True)
class Examination:
    """The student learns only from rows that are not `scored`: those it would know by heart."""

    reviews: pd.DataFrame
    scored: pd.DataFrame
    students: dict[str, Student]

    @classmethod
    def of(cls, reviews: pd.DataFrame, rows: int) -> "Examination":
        """As many of each domain are scored."""
        reviews = distinct(reviews)
        scored = reviews.groupby("domain").head(rows // reviews["domain"].nunique())
        others = reviews[~reviews["text_hash"].isin(scored["text_hash"])]
        students = Distillery(EmbedSettings(), _request(SENTIMENT)).students(others)
        return cls(reviews, scored, students)

    def sentiment(self) -> tuple[Trial, Trial]:
        """Ours and DistilBERT's. Each domain is the target in turn."""
        reviews, scored, seconds, right = self.reviews, self.scored, 0.0, 0
        for domain, own in scored.groupby("domain"):
            is_target = reviews["domain"] == domain
            sides = reviews[~is_target], blind(reviews[is_target])
            answers, taken = _from_text(_fit(SENTIMENT, *sides, FAST, self.students), own)
            seconds += taken
            right += ((own.merge(answers)["sentiment"] == "positive") == labels_of(own)).sum()
        judge, texts = english_judge(), scored["text"].tolist()
        judge(texts[:WARM_UP_TEXTS])
        verdicts, peer_seconds = timed(partial(judge, texts))
        peer_accuracy = 100 * float((verdicts == labels_of(scored)).mean())
        return Trial(seconds, 100 * right / len(scored)), Trial(peer_seconds, peer_accuracy)

    def agreement(self, rows: int) -> dict[str, float]:
        """How far `fast` gives what `best` does, in per cent. Both learn from these rows' text."""
        own = self.scored.sort_values(["domain", "text_hash"])[-rows:]

        def answers(capability: Capability) -> Iterator[pd.DataFrame]:
            for encoder in (FAST, BEST):
                model = _fit(capability, own[:0], own, encoder, self.students)
                yield to_frame(model.predict(own, _context(capability, own, encoder).request))

        fast, best = answers(CAPABILITIES["themes"])
        both = fast.merge(best, on=["review_id", "field", "start", "theme_id"])
        first, second = answers(CAPABILITIES["headline"])
        shares = {
            "mentions of fast that best has": len(both) / len(fast),
            "mentions of best that fast has": len(both) / len(best),
            "of those, on the same side": (both["sentiment_x"] == both["sentiment_y"]).mean(),
            "the same headline": (first["headline"] == second["headline"]).mean(),
        }
        return {name: 100 * float(share) for name, share in shares.items()}


def digest_seconds(item: pd.DataFrame, peer_sentences: int) -> tuple[float, float]:
    """Ours and sumy's. sumy compares all pairs, yet its time on a part is only scaled linearly."""
    reviews = prepare_reviews(item)
    _, seconds = _from_text(_fit(DIGEST, reviews[:0], reviews, FAST, {}), item)
    pairs = zip(reviews["text"], reviews["sentences"], strict=True)
    sentences = [text[each["start"] : each["end"]] for text, own in pairs for each in own]
    some, words = sentences[:peer_sentences], DigestSettings().words
    sumy_lexrank(some[:WARM_UP_TEXTS], words)
    _, peer_seconds = timed(partial(sumy_lexrank, some, words))
    return seconds, peer_seconds * len(sentences) / len(some)


def _request(capability: Capability) -> Request:
    return replace(request_for(capability), device="cpu")


def _context(capability: Capability, reviews: pd.DataFrame, encoder: str) -> Context:
    """Under `fast`, the reader's student is the one that ships: it knows no row by heart."""
    reader = WORD2VEC if encoder == FAST else encoder
    context = context_for(_request(capability), partial(word_vectors, reviews), encoder=reader)
    return replace(with_needs(capability, reviews, context), encoder=encoder)


def _fit(
    capability: Capability,
    labelled: pd.DataFrame,
    unlabelled: pd.DataFrame,
    encoder: str,
    students: dict[str, Student],
) -> Model:
    """The capability's best method."""
    context = replace(_context(capability, unlabelled, encoder), students=lambda: students)
    return fit_model(capability, next(iter(capability.methods)), labelled, unlabelled, context)


def _from_text(model: Model, reviews: pd.DataFrame) -> tuple[pd.DataFrame, float]:
    """Preparation and the opinions are timed too. Loading word lists is not."""

    def answer(raw: pd.DataFrame) -> pd.DataFrame:
        rows = prepare_reviews(raw.assign(language=None))
        return to_frame(
            model.predict(rows, _context(model.capability, rows, model.encoder).request)
        )

    answer(reviews[:WARM_UP_TEXTS])
    return timed(partial(answer, reviews))
