"""Runs a BERT that we tuned. Importing this module takes seconds, so only a cache miss does."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Protocol

import numpy as np
import torch
from tokenizers import Tokenizer

from crowdvoice.models.encoders.pretrained import Checkpoint
from crowdvoice.models.state import Array
from crowdvoice.models.training.batching import within_tokens
from crowdvoice.models.training.low_rank import add_changes
from crowdvoice.models.training.torch_support import mixed_precision, padded, resolve_device

Rows = Sequence[list[int]]


class Bert(Protocol):
    def states(self, rows: Rows) -> Iterator[tuple[int, Array]]:
        """Each row's number, with the last layer's vector for each of its tokens. In any order."""


@cache
def load_tokeniser(base: Checkpoint) -> Tokenizer:
    with base.loading() as folder:
        tokeniser = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokeniser.no_padding()
    tokeniser.no_truncation()
    return tokeniser


def load_bert(base: Checkpoint, learned: Mapping[str, Array], device: str) -> Bert:
    """`learned` is what `changes_between` gave."""
    if (chosen := resolve_device(device)).type != "cpu":
        return TorchBert(base, learned, chosen)
    from crowdvoice.models.encoders.quantised_bert import QuantisedBert

    return QuantisedBert(base, learned)


def apply_head(learned: Mapping[str, Array], name: str, rows: Array) -> Array:
    weight, bias = (learned[f"{name}.{part}"].astype(np.float32) for part in ("weight", "bias"))
    # Not a matrix product, whose rounding would depend on the number of rows.
    outputs: Array = np.einsum("ij,kj->ik", rows, weight) + bias
    return outputs


class TorchBert:
    """For a GPU, in half precision."""

    def __init__(self, base: Checkpoint, learned: Mapping[str, Array], device: torch.device):
        from crowdvoice.models.encoders.transformer import TOKENS_A_BATCH, load_network

        encoder = load_network(base)
        add_changes(torch.nn.ModuleDict({"encoder": encoder}), learned)
        self._encoder, self._device = encoder.to(device).eval(), device
        self._tokens_a_batch = TOKENS_A_BATCH[device.type]

    def states(self, rows: Rows) -> Iterator[tuple[int, Array]]:
        for batch in within_tokens(list(map(len, rows)), self._tokens_a_batch):
            ids, sizes = padded([rows[at] for at in batch]), [len(rows[at]) for at in batch]
            mask = (torch.arange(ids.shape[1]) < torch.tensor(sizes)[:, None]).to(self._device)
            with torch.inference_mode(), mixed_precision(self._device):
                found = self._encoder(ids.to(self._device), mask).last_hidden_state
            for at, size, own in zip(batch, sizes, found.float().cpu().numpy(), strict=True):
                yield at, own[:size]
