"""The generators with their words and related comments: trained, asked for drafts, and saved."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch

from crowdvoice.models.interface import UnsuitableError
from crowdvoice.models.state import State
from crowdvoice.models.suggest.detokeniser import detokenise
from crowdvoice.models.suggest.paper import discriminators
from crowdvoice.models.suggest.paper.dataset import (
    END,
    UNKNOWN,
    CommentDataset,
    Vocabulary,
    tokens_of,
)
from crowdvoice.models.suggest.paper.generator import DIMENSIONS, Generator, Generators
from crowdvoice.models.suggest.paper.settings import (
    AdversarialSettings,
    Architecture,
    GeneratorSettings,
)
from crowdvoice.models.suggest.paper.training import GanTrainer
from crowdvoice.models.suggest.related import in_turns
from crowdvoice.models.suggest.works import GRADES, Comment, Origin, Work
from crowdvoice.models.training.context import Context
from crowdvoice.models.training.torch_support import (
    export_weights,
    import_weights,
    one_thread,
    padded,
    reproducible,
    seeded,
)

MIN_COMMENTS = 20
# One comment in this many is held out for early stopping.
SPARE_EVERY = 10
# The related comments that a saved model keeps. Works and grades take turns.
MAX_KEPT = 10_000
# Of the step budget, when the discriminators are still to come.
PRETRAINING_SHARE = 0.7
SAMPLES_AT_ONCE = 16
CPU = torch.device("cpu")
DISCRIMINATORS = {
    "text": discriminators.TextDiscriminator,
    "text and grade": discriminators.TextAndGradeDiscriminators,
    "classes": discriminators.ClassDiscriminator,
}


@dataclass(frozen=True)
class Sampler:
    vocabulary: Vocabulary
    generators: Generators
    kept: CommentDataset

    @classmethod
    def train(
        cls,
        comments: list[Comment],
        architecture: Architecture,
        settings: GeneratorSettings,
        context: Context,
    ) -> "Sampler":
        short = _short(comments)
        if len(short) < MIN_COMMENTS:
            raise UnsuitableError(
                f"This method needs {MIN_COMMENTS} graded comments of under 25 words, and found "
                f"{len(short)}. Give some with --train, or use the method `mosaic`."
            )
        training = [each for at, each in enumerate(short) if at % SPARE_EVERY]
        vocabulary = Vocabulary.of(tokens for _, tokens in training)
        dataset, validation = (_dataset(x, vocabulary) for x in (training, short[::SPARE_EVERY]))
        vectors = torch.from_numpy(context.vectors().main_axes(vocabulary.known, DIMENSIONS))
        with reproducible(context) as device:
            generators = _generators(vocabulary, architecture, settings)
            vectors = vectors.where(vectors != 0, torch.randn_like(vectors))
            for grade in range(len(generators)):
                generators.of_grade(grade).embed.weight.data = vectors.clone()
            trainer = GanTrainer(generators.to(device), dataset, context)
            trainer.pretrain(
                validation, settings.steps, PRETRAINING_SHARE if architecture.discriminators else 1
            )
            if architecture.discriminators and isinstance(settings, AdversarialSettings):
                trainer.train_adversarially(
                    DISCRIMINATORS[architecture.discriminators](vectors).to(device), settings
                )
        kept = [short[at] for at in in_turns([origin for origin, _ in short], MAX_KEPT)]
        return cls(vocabulary, generators.cpu().eval(), _dataset(kept, vocabulary))

    def write(
        self,
        work: Work,
        origin: Origin,
        batches: int,
        temperature: float,
        draw: np.random.Generator,
    ) -> Iterator[str]:
        """Samples that reach their end with no unknown word. Batches are small, so on the CPU."""
        own = [(origin, x) for at, x in _short(work.comments) if at[-2:] == origin[-2:]]
        has_kin = bool(self.kept.tiers(origin).singer_or_song)
        source = _dataset(own, self.vocabulary) if own and not has_kin else self.kept
        generator = self.generators.of_grade(origin.grade - 1)
        grades = torch.full((SAMPLES_AT_ONCE,), origin.grade - 1)
        for _ in range(batches):
            related = padded([source.related(origin, draw) for _ in grades])
            with seeded(int(draw.integers(2**32)), CPU), one_thread(), torch.no_grad():
                written = generator.sample(generator.start(related, grades), temperature)
            for numbers in written.tolist():
                if END in numbers[1:] and UNKNOWN not in numbers:
                    yield detokenise(
                        self.vocabulary.known[n] for n in numbers[: numbers.index(END)]
                    )

    def state(self) -> State:
        kept = {"origins": self.kept.origins, "comments": self.kept.comments}
        return State(export_weights(self.generators, ""), {"known": self.vocabulary.known, **kept})

    @classmethod
    def from_state(
        cls, state: State, architecture: Architecture, settings: GeneratorSettings
    ) -> "Sampler":
        vocabulary = Vocabulary(state.values["known"])
        generators = _generators(vocabulary, architecture, settings)
        import_weights(generators, state.arrays, "")
        origins = [Origin(*each) for each in state.values["origins"]]
        return cls(vocabulary, generators.eval(), CommentDataset(origins, state.values["comments"]))


def _short(comments: list[Comment]) -> list[tuple[Origin, list[str]]]:
    graded = (each for each in comments if each.origin.grade)
    return [(each.origin, tokens) for each in graded if (tokens := tokens_of(each))]


def _dataset(short: list[tuple[Origin, list[str]]], vocabulary: Vocabulary) -> CommentDataset:
    return CommentDataset([origin for origin, _ in short], [vocabulary.number(x) for _, x in short])


def _generators(
    vocabulary: Vocabulary, architecture: Architecture, settings: GeneratorSettings
) -> Generators:
    return Generators(
        Generator(len(vocabulary.known), settings.hidden, architecture.reads_grade)
        for _ in range(len(GRADES) if architecture.one_a_grade else 1)
    )
