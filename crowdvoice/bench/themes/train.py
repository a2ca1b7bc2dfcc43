"""Retrains the shipped encoders of opinions: `python -m crowdvoice.bench.themes.train [MIRROR]`."""

import logging
import sys
from collections.abc import Iterator, Sequence

import pandas as pd
from safetensors.numpy import load_file, save_file

from crowdvoice.bench.fitting import context_for, request_for, word_vectors
from crowdvoice.bench.themes import own_sets
from crowdvoice.bench.themes.tuning import learn, learn_names
from crowdvoice.core.workspace import PathLike
from crowdvoice.models.encoders.pretrained import MULTILINGUAL
from crowdvoice.models.nlp.subjects import built_in
from crowdvoice.models.themes.capability import Themes
from crowdvoice.models.themes.meanings.encoder import STUDENT_WEIGHTS, TUNED_WEIGHTS, TunedEncoder
from crowdvoice.models.themes.meanings.teaching import teach
from crowdvoice.models.themes.points.gathering import theme_names
from crowdvoice.models.training.context import Context

LEAST_USES = 20


def products(mirror: PathLike | None) -> list[own_sets.Product]:
    return [*own_sets.labelled(mirror), *own_sets.written()]


def train_transformer(mirror: PathLike | None) -> None:
    labelled, groups = products(mirror), list(own_sets.judged_names(mirror))
    learned = learn(MULTILINGUAL, labelled, _context())
    save_file(learn_names(MULTILINGUAL, learned, labelled, groups, _context()), TUNED_WEIGHTS)


def train_student(mirror: PathLike | None) -> None:
    said, context = pd.Series(sorted(set(_texts_of(products(mirror))))), _context()
    # A word alone is often a bare verdict, though the same word in a phrase is not.
    uses = said.str.lower().str.findall(r"[^\W\d_]{3,}").explode().value_counts()
    texts = sorted({*said, *uses.index[uses >= LEAST_USES]})
    wanted = TunedEncoder(load_file(TUNED_WEIGHTS)).encode(texts, context.request)
    save_file(teach(texts, wanted, context), STUDENT_WEIGHTS)


def _texts_of(labelled: Sequence[own_sets.Product]) -> Iterator[str]:
    """With the names that themes may take."""
    yield from theme_names()
    for language in ("en", "zh"):
        yield from built_in(language).sure.values()
    for product in labelled:
        yield from (*product.verdicts, *product.strays)
        for point in product.points:
            yield from (point.subject, point.statement, *point.wordings)


def _context() -> Context:
    return context_for(request_for(Themes()), lambda: word_vectors(pd.DataFrame()))


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    for step in (train_transformer, train_student):
        step(sys.argv[1] if len(sys.argv) > 1 else None)
