"""Our method. The `encoder` setting says whether the transformer reads, or its student."""

from collections.abc import Mapping
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import Field
from safetensors.numpy import load_file

from crowdvoice.config.section import Section
from crowdvoice.core.language import SUPPORTED_LANGUAGES, UNDETERMINED
from crowdvoice.models.encoders.distilling import MIN_REVIEWS
from crowdvoice.models.encoders.encoder import FAST, may_download
from crowdvoice.models.interface import Method
from crowdvoice.models.opinions.base import OpinionFinder
from crowdvoice.models.opinions.pieces import Pieces
from crowdvoice.models.opinions.reader.student import student_probabilities, unpack_student
from crowdvoice.models.opinions.reader.tuned import Tuned
from crowdvoice.models.opinions.scores import without_targets
from crowdvoice.models.persistence import OutdatedModelError
from crowdvoice.models.state import Array, State
from crowdvoice.models.training.context import Context, Request
from crowdvoice.models.training.rows import distinct, in_batches

STUDENT_WEIGHTS = Path(__file__).with_name("student.safetensors")
# So that a few long texts cannot use up the lessons.
MAX_LESSON_CHARACTERS = 2000
# A language with a smaller share of the reviews is mostly wrong guesses, and moves no count.
STRAY_SHARE = 0.005


class ReaderSettings(Section):
    """The default method."""

    lesson_characters: int = Field(1_500_000, ge=0)
    """With `encoder: fast`, the transformer reads this many characters to teach its student."""


class ByTransformer(OpinionFinder):
    def score(self, pieces: Pieces, request: Request) -> Array:
        return Tuned().score(pieces, request)


class Reader(ByTransformer):
    """`taught` is empty while the student is the one that ships.

    The transformer reads the languages that are `too_rare` to teach the student.
    """

    Settings = ReaderSettings

    def fit(
        self,
        labelled: pd.DataFrame,
        unlabelled: pd.DataFrame,
        context: Context,
        previous: Method | None,
    ) -> None:
        rows = distinct(pd.concat([labelled, unlabelled]))
        teaches = may_download(context) and context.encoder == FAST and len(rows) >= MIN_REVIEWS
        self.is_student = teaches or not may_download(context)
        self.too_rare = _too_rare(rows["language"]) if teaches else []
        self.taught = self._teach(rows, context) if teaches else {}
        if not self.is_student and context.request.cache:
            # The capabilities that need it train side by side, and each would read these itself.
            for batch in in_batches(rows):
                self.score(Pieces.of(batch), context.request)

    def predict(self, reviews: pd.DataFrame, request: Request) -> pd.DataFrame:
        is_rare = reviews["language"].isin(self.too_rare)
        readers = (super().predict, ~is_rare), (ByTransformer(self.settings).predict, is_rare)
        found = (predict(reviews[own], request) for predict, own in readers if own.any())
        return pd.concat(found, ignore_index=True)

    def score(self, pieces: Pieces, request: Request) -> Array:
        if self.is_student:
            return without_targets(student_probabilities(*self._student, pieces))
        return super().score(pieces, request)

    def facts(self) -> dict[str, Any]:
        return {"reader": "student" if self.is_student else "transformer"}

    def state(self) -> State:
        return State(self.taught, {"is_student": self.is_student, "too_rare": self.too_rare})

    def restore(self, state: State) -> None:
        self.taught, self.is_student = state.arrays, state.values["is_student"]
        self.too_rare = state.values.get("too_rare", [])
        if self.taught and self.taught.keys() != _shipped().keys():
            raise OutdatedModelError(
                "The student of opinions is of another release. `crowdvoice run` replaces it."
            )

    @cached_property
    def _student(self) -> tuple[dict[str, Array], Array]:
        return unpack_student(self.taught or _shipped())

    def _teach(self, rows: pd.DataFrame, context: Context) -> dict[str, Array]:
        from crowdvoice.models.opinions.reader.teaching import teach_further

        rows = rows.assign(text=rows["text"].str[:MAX_LESSON_CHARACTERS])
        rows = rows[~rows["language"].isin(self.too_rare)]
        # The languages take turns. The lessons then go back to their shuffled order.
        sizes = rows["text"].str.len()
        in_turns = sizes.loc[
            sizes.groupby(rows["language"]).cumsum().sort_values(kind="stable").index
        ]
        rows = rows[(in_turns.cumsum() <= self.settings.lesson_characters).sort_index()]
        if not len(pieces := Pieces.of(rows)):
            return {}
        scores = Tuned().score(pieces, context.request)
        return teach_further(_shipped(), pieces, scores, context)


def _too_rare(languages: "pd.Series[str]") -> list[str]:
    """The student knows English and Chinese as it ships."""
    counts = languages[~languages.isin([*SUPPORTED_LANGUAGES, UNDETERMINED])].value_counts()
    return sorted(counts.index[counts.between(STRAY_SHARE * len(languages), MIN_REVIEWS - 1)])


@cache
def _shipped() -> Mapping[str, Array]:
    return load_file(STUDENT_WEIGHTS)
