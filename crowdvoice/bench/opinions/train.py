"""Retrains the reader's shipped weights: `python -m crowdvoice.bench.opinions.train [MIRROR]`."""

import logging
import random
import sys
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

import pandas as pd
import torch
from safetensors.numpy import save_file

from crowdvoice.bench.fitting import context_for, read_reviews, request_for, word_vectors
from crowdvoice.bench.opinions import own_sets, public_sets
from crowdvoice.bench.opinions.examples import Example, pieces_of
from crowdvoice.bench.opinions.splicing import spliced
from crowdvoice.bench.opinions.tuning import Tuner
from crowdvoice.bench.opinions.vocabulary import InformedStudent, choose_words, encode_words
from crowdvoice.core.language import SUPPORTED_LANGUAGES, UNDETERMINED, detect_language
from crowdvoice.core.workspace import PathLike
from crowdvoice.models.encoders.pretrained import MULTILINGUAL
from crowdvoice.models.opinions.capability import Opinions
from crowdvoice.models.opinions.pieces import Pieces
from crowdvoice.models.opinions.reader.method import MAX_LESSON_CHARACTERS, STUDENT_WEIGHTS
from crowdvoice.models.opinions.reader.teaching import teach
from crowdvoice.models.opinions.reader.tuned import WEIGHTS, Tuned
from crowdvoice.models.opinions.scores import NEGATIVE, POSITIVE
from crowdvoice.models.state import Array
from crowdvoice.models.training.context import Context
from crowdvoice.models.training.torch_support import seeded

# The loosely marked sets would otherwise outweigh the rest.
MAMS, HU_LIU, DIAASQ = 1200, 1600, 2500
# Otherwise the reader learns to give an unclear sentence the side of the rest of its review.
COMPLAINTS_IN_PRAISE, PRAISE_IN_COMPLAINTS = 1000, 300
# The unmarked reviews that the transformer reads for its student, by set.
LESSONS = {
    "amazon-2018": 20_000,
    "amazon-devices": 30_000,
    "amazon-music": 5000,
    "bank-apps": 20_000,
    "blitzer-unlabelled": 12_000,
    "skytrax": 3000,
    "zh-shopping": 20_000,
}
# Only a tenth of the lessons are in neither English nor Chinese, so each is taught so many times.
RARE_LANGUAGE_REPEATS = 3
# The table learns more slowly, so that a rare word relies on what the transformer knows of it.
RATE, TABLE_RATE = 0.01, 0.004
# Kinds of product that the benchmarks take for unseen.
UNSEEN = ("books", "grocery", "书籍")

T = TypeVar("T")


def training_examples(mirror: PathLike | None) -> Iterator[Example]:
    for domain in public_sets.TRAINING_DOMAINS:
        yield from public_sets.dmaste(domain, "train", mirror)
        yield from public_sets.dmaste(domain, "test", mirror)
    yield from _sample(public_sets.mams(mirror), MAMS)
    yield from _sample(public_sets.hu_liu(mirror), HU_LIU)
    yield from _sample(public_sets.diaasq("train", mirror), DIAASQ)
    own = [*own_sets.labelled("train", mirror), *own_sets.written()]
    yield from own
    yield from spliced(own, POSITIVE, NEGATIVE, COMPLAINTS_IN_PRAISE)
    yield from spliced(own, NEGATIVE, POSITIVE, PRAISE_IN_COMPLAINTS)


def development_examples(mirror: PathLike | None) -> Iterator[Example]:
    for domain in public_sets.TRAINING_DOMAINS:
        yield from public_sets.dmaste(domain, "dev", mirror)
    yield from own_sets.labelled("dev", mirror)


def train_transformer(mirror: PathLike | None) -> None:
    examples = list(training_examples(mirror)), list(development_examples(mirror))
    save_file(Tuner(MULTILINGUAL, _context()).learn(*examples), WEIGHTS)


def train_student(mirror: PathLike | None) -> None:
    held_out = {x.text for split in ("dev", "test") for x in own_sets.labelled(split, mirror)}
    lessons = [pieces_of(list(training_examples(mirror)))]
    for name, most in LESSONS.items():
        rows = read_reviews(name, mirror).dropna(subset="text").drop_duplicates("text")
        rows = rows[~rows["domain"].isin(UNSEEN)].sample(frac=1, random_state=0)[:most]
        rows = rows[~rows["text"].isin(held_out)]
        lessons.append(Pieces.of(rows.assign(text=rows["text"].str[:MAX_LESSON_CHARACTERS])))
    reviews = [x.fields[at : at + 2] for x in lessons for at in range(0, len(x.fields), 2)]
    common = *SUPPORTED_LANGUAGES, UNDETERMINED
    rare = [[title, text] for title, text in reviews if detect_language(text) not in common]
    reviews += rare * (RARE_LANGUAGE_REPEATS - 1)
    fields = [field for review in _sample(reviews, len(reviews)) for field in review]
    save_file(_first_student(Pieces.of_fields(fields), Tuned(), _context()), STUDENT_WEIGHTS)


def _first_student(lessons: Pieces, teacher: Tuned, context: Context) -> dict[str, Array]:
    words = choose_words(lessons, teacher)
    encodings = encode_words(words, teacher, context.request.device)
    with seeded(context.seed, torch.device("cpu")):
        student = InformedStudent(words, encodings)
    layers = [each for each in student.parameters() if each is not student.table]
    groups: list[dict[str, Any]] = [{"params": layers}, {"params": student.table, "lr": TABLE_RATE}]
    optimiser = torch.optim.Adam(groups, RATE, fused=True)
    teach(student, optimiser, lessons, teacher.score(lessons, context.request), context)
    return student.plain().stored()


def _sample(examples: Iterable[T], count: int) -> list[T]:
    return random.Random(0).sample(list(examples), count)


def _context() -> Context:
    return context_for(request_for(Opinions()), lambda: word_vectors(pd.DataFrame()))


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    for step in (train_transformer, train_student):
        step(sys.argv[1] if len(sys.argv) > 1 else None)
