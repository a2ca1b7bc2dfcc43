"""Runs a frozen transformer. Importing this module takes seconds, so only a cache miss does."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import torch
import transformers

from crowdvoice.core.progress import track
from crowdvoice.models.encoders.pretrained import LAYERS, Checkpoint
from crowdvoice.models.state import Array
from crowdvoice.models.training.batching import both_ends, within_tokens
from crowdvoice.models.training.torch_support import mixed_precision, resolve_device

MAX_TOKENS = 256
TOKENS_A_BATCH = {"cpu": 2048, "cuda": 65536}


def load_network(checkpoint: Checkpoint) -> Any:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    with checkpoint.loading() as folder:
        return transformers.AutoModel.from_pretrained(folder, dtype=torch.float32)


class Transformer:
    def __init__(self, checkpoint: Checkpoint, device: str) -> None:
        self._device = resolve_device(device)
        self._prefix = checkpoint.prefix
        self._network = load_network(checkpoint).to(self._device).eval()
        with checkpoint.loading() as folder:
            self._tokeniser = transformers.AutoTokenizer.from_pretrained(folder)

    def encode(self, texts: Sequence[str], is_rough: bool = False) -> Array:
        encoded = self._tokeniser([self._prefix + text for text in texts])
        tokens = [both_ends(ids, MAX_TOKENS) for ids in encoded["input_ids"]]
        batches = list(within_tokens(list(map(len, tokens)), TOKENS_A_BATCH[self._device.type]))
        found = [
            self._mean_of_layers([tokens[at] for at in batch], is_rough)
            for batch in track(batches, "encoding texts")
        ]
        return np.concatenate(found)[np.concatenate(batches).argsort()]

    @torch.inference_mode()
    def _mean_of_layers(self, tokens: list[list[int]], is_rough: bool) -> Array:
        batch = self._tokeniser.pad({"input_ids": tokens}, return_tensors="pt").to(self._device)
        with mixed_precision(self._device, on_a_cpu_too=is_rough):
            layers = self._network(**batch, output_hidden_states=True).hidden_states
        shares = batch["attention_mask"] / batch["attention_mask"].sum(dim=1, keepdim=True)
        means = [shares[:, None] @ layers[max(at, -len(layers))].float() for at in LAYERS]
        return torch.cat(means, dim=2)[:, 0].cpu().numpy()


load_transformer = cache(Transformer)
