"""A network with its words: how it is trained, asked for headlines, and saved."""

from copy import deepcopy
from dataclasses import asdict, dataclass
from typing import NamedTuple

import pandas as pd
import torch

from crowdvoice.models.headline.mmoe.learning import TOKENS_AT_ONCE, learn
from crowdvoice.models.headline.mmoe.network import Network
from crowdvoice.models.headline.mmoe.search import search
from crowdvoice.models.headline.mmoe.settings import PaperSettings, Wiring
from crowdvoice.models.headline.mmoe.words import (
    DIMENSIONS,
    NO_LABEL,
    Batch,
    Words,
    review_tokens,
    title_tokens,
)
from crowdvoice.models.headline.titles import spare_for_validation
from crowdvoice.models.state import State
from crowdvoice.models.training.batching import within_tokens
from crowdvoice.models.training.context import Context
from crowdvoice.models.training.torch_support import (
    export_weights,
    import_weights,
    one_thread,
    reproducible,
    resolve_device,
)


class Written(NamedTuple):
    """One review's headlines as words, best first."""

    headlines: list[list[str]]
    is_positive: bool


@dataclass(frozen=True)
class Writer:
    words: Words
    network: Network

    @classmethod
    def train(
        cls,
        titled: pd.DataFrame,
        wiring: Wiring,
        settings: PaperSettings,
        share: float,
        context: Context,
    ) -> "Writer":
        """`share` is this network's part of the steps that are left."""
        sides = [_tokenised(rows) for rows in spare_for_validation(titled)]
        words = Words.of((row[0] for row in sides[0]), (row[1] for row in sides[0]))
        training, validation = ([words.example(*row) for row in rows] for rows in sides)
        vectors = torch.from_numpy(context.vectors().main_axes(words.known, DIMENSIONS))
        with reproducible(context) as device:
            network = Network(len(words.known), words.written, wiring, settings)
            network.embed.weight.data = vectors.where(vectors != 0, network.embed.weight.data)
            learn(network.to(device), training, validation, share, context)
        return cls(words, network.cpu().eval())

    def write(self, reviews: pd.DataFrame, device: str) -> list[Written]:
        chosen = resolve_device(device)
        # In double precision, a review's batch-mates cannot tip a choice between two words.
        network = deepcopy(self.network).to(chosen, torch.float64)
        tokens = [review_tokens(sentences) for sentences in reviews["sentences"]]
        written: dict[int, Written] = {}
        with torch.inference_mode(), one_thread():
            for rows in within_tokens(list(map(len, tokens)), TOKENS_AT_ONCE[chosen.type]):
                found = self._write_batch(network, [tokens[at] for at in rows])
                written.update(zip(rows, found, strict=True))
        return [written[at] for at in range(len(tokens))]

    def state(self) -> State:
        return State(export_weights(self.network, ""), asdict(self.words))

    @classmethod
    def from_state(cls, state: State, wiring: Wiring, settings: PaperSettings) -> "Writer":
        words = Words(**state.values)
        network = Network(len(words.known), words.written, wiring, settings)
        import_weights(network, state.arrays, "")
        return cls(words, network.eval())

    def _write_batch(self, network: Network, reviews: list[list[str]]) -> list[Written]:
        examples = [self.words.example(review) for review in reviews]
        batch = Batch.of(examples, network.embed.weight.device)
        memory = network.encode(batch.read)
        if network.wiring == "sentiment":
            return [Written([], odds >= 0) for odds in network.feeling(memory, None).tolist()]
        beams = search(network, memory, batch, network.settings.beams)
        all_odds = network.feeling(memory, beams.mean_attention[:, 0]).tolist()
        return [
            Written([self.words.spell(numbers, review) for numbers in found], odds >= 0)
            for review, found, odds in zip(reviews, beams.words.tolist(), all_odds, strict=True)
        ]


def _tokenised(titled: pd.DataFrame) -> list[tuple[list[str], list[str], int]]:
    reviews, titles = map(review_tokens, titled["sentences"]), map(title_tokens, titled["title"])
    return list(zip(reviews, titles, titled["label"].fillna(NO_LABEL).tolist(), strict=True))
