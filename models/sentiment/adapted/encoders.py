"""What an adapter reads with: an encoder, or only what the reader of opinions found."""

import pandas as pd

from crowdvoice.models.encoders.encoder import (
    Encoder,
    PretrainedEncoder,
    StaticEncoder,
    choose_encoder,
    may_download,
    restore_encoder,
)
from crowdvoice.models.nlp.opinions import OPINIONS, summaries_of
from crowdvoice.models.state import Array, State
from crowdvoice.models.training.context import Context, Request


class OpinionSummary:
    """It spares the text a second transformer, but cannot carry labels over to another domain."""

    name = OPINIONS

    def encode(self, reviews: pd.DataFrame, request: Request) -> Array:
        return summaries_of(reviews, request.upstream)

    def state(self) -> State:
        return State(values={OPINIONS: True})


AdapterEncoder = Encoder | OpinionSummary


def choose(context: Context, language: str, is_supervised: bool) -> AdapterEncoder:
    """A language `is_supervised` if each of its domains has labels of its own."""
    encoder = choose_encoder(context, language)
    is_second_pass = may_download(context) and isinstance(encoder, PretrainedEncoder)
    return OpinionSummary() if is_supervised and is_second_pass else encoder


def restore(state: State) -> AdapterEncoder:
    return OpinionSummary() if OPINIONS in state.values else restore_encoder(state)


def needs_word_lists(encoder: AdapterEncoder) -> bool:
    """Whether it cannot learn from the built-in examples."""
    return isinstance(encoder, StaticEncoder | OpinionSummary)
