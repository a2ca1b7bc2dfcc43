"""Teaches a student to give a sentence the vector that the pretrained encoder gives it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from crowdvoice.config.stages import EmbedSettings
from crowdvoice.core.progress import track
from crowdvoice.core.ragged import owners
from crowdvoice.models.encoders.encoder import PretrainedEncoder, pretrained, spread_of
from crowdvoice.models.encoders.student import Student, student_features, student_view
from crowdvoice.models.nlp.ngrams import Vocabulary
from crowdvoice.models.nlp.tokens import Tokens
from crowdvoice.models.state import Array
from crowdvoice.models.training.context import Request
from crowdvoice.models.training.rows import distinct, language_of

# With fewer, there is too little to learn from, and the teacher reads them all in a minute.
MIN_REVIEWS = 1000
# So that a few long texts, or lists with no full stop, cannot use up the budget.
MAX_SENTENCES, MAX_TOKENS = 20, 80
MAX_GRAMS, DIMENSIONS, PENALTY = 100_000, 64, 0.5
LESSONS_A_PIECE = 4000

Mapper = Callable[[Callable[[list[str]], Array], Iterable[list[str]]], Iterator[Array]]


@dataclass(frozen=True)
class Distillery:
    """`mapper` is `map`, or one that spreads the teacher's work."""

    settings: EmbedSettings
    request: Request
    mapper: Mapper = map

    def students(self, reviews: pd.DataFrame) -> dict[str, Student]:
        """For each language that has enough text. They share the budget by their reviews."""
        rows = distinct(reviews)
        groups = [(str(name), own) for name, own in rows.groupby(language_of(rows))]
        taught = {name: own for name, own in groups if len(own) >= MIN_REVIEWS}
        a_review = self.settings.lesson_tokens / max(sum(map(len, taught.values())), 1)
        return {
            name: self._student(name, choose_lessons(own, a_review * len(own)))
            for name, own in taught.items()
        }

    def _student(self, language: str, lessons: pd.DataFrame) -> Student:
        from sklearn.linear_model import Ridge

        teacher = replace(pretrained(self.settings.teacher, language), is_rough=True)
        texts, starts = lessons["text"].tolist(), range(0, len(lessons), LESSONS_A_PIECE)
        pieces = (texts[start : start + LESSONS_A_PIECE] for start in starts)
        read = self.mapper(partial(_read, teacher, self.request), pieces)
        targets = _main_axes(np.concatenate(list(track(read, "lessons", len(starts)))))
        view = student_view(Tokens.of(lessons))
        vocabulary = Vocabulary.of(view.tokens, MAX_GRAMS)
        ridge = Ridge(PENALTY, fit_intercept=False, solver="sparse_cg", tol=1e-2)
        ridge.fit(student_features(vocabulary, view), targets)
        return Student(teacher.name, vocabulary, ridge.coef_.T.astype(np.float16))


def choose_lessons(reviews: pd.DataFrame, most_tokens: float) -> pd.DataFrame:
    """Distinct sentences, as rows of `text` and `sentences`. Domains take turns."""
    turn = reviews.groupby("domain").cumcount().to_numpy()
    rows = reviews.iloc[turn.argsort(kind="stable")]
    tokens = Tokens.of(rows)
    review, lengths = owners(tokens.review_edges), np.diff(tokens.sentence_edges)
    said = pd.Series(tokens.sentence_texts(rows["text"].tolist()), dtype=str)
    is_early = np.arange(len(review)) - tokens.review_edges[review] < MAX_SENTENCES
    fit = np.flatnonzero(is_early & ~said.duplicated().to_numpy())
    lengths = np.minimum(lengths[fit], MAX_TOKENS)
    is_chosen = lengths.cumsum() - lengths < most_tokens
    firsts = tokens.sentence_edges[fit[is_chosen]]
    sentences = tokens.spans(firsts, firsts + lengths[is_chosen]).as_column()
    return pd.DataFrame({"text": said.array[fit[is_chosen]], "sentences": sentences})


def _read(teacher: PretrainedEncoder, request: Request, texts: list[str]) -> Array:
    return teacher.encode(pd.DataFrame({"text": texts}), request).astype(np.float16)


def _main_axes(encodings: Array) -> Array:
    """Turned at random, so that each dimension has about the same spread.

    Methods scale each dimension to unit spread, which would otherwise blow up the minor axes.
    """
    from sklearn.decomposition import PCA

    scaled = encodings.astype(np.float32)
    scaled -= scaled.mean(axis=0)
    scaled /= spread_of(scaled)
    dimensions = min(DIMENSIONS, *scaled.shape)
    main = PCA(dimensions, copy=False, svd_solver="covariance_eigh").fit_transform(scaled)
    turn, _ = np.linalg.qr(np.random.default_rng(0).standard_normal((dimensions, dimensions)))
    turned: Array = main @ turn.astype(np.float32)
    return turned
