"""A BERT with 8-bit weights, which CTranslate2 runs on a CPU.

It scales each token's activations by themselves, and no batch is padded, so a row's vectors do
not depend on the other rows.
"""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from tempfile import TemporaryDirectory
from typing import Any

import ctranslate2
import numpy as np
import torch
from ctranslate2.specs import Activation, TransformerEncoderModelSpec, TransformerEncoderSpec
from safetensors import safe_open

from crowdvoice.models.encoders.pretrained import Checkpoint
from crowdvoice.models.state import Array
from crowdvoice.models.training.low_rank import ENCODER, change_of

# So many tokens' activations stay in the processor's cache.
TOKENS_A_BATCH = 512
# The threads run no further ahead of their reader than this.
BATCHES_AT_ONCE = 64
WORD_VECTORS, ROWS_AT_ONCE = "embeddings.word_embeddings.weight", 1000
AVX512_FLAGS = ("avx512_f", "avx512_cd", "avx512_vl", "avx512_dq", "avx512_bw")

# CTranslate2 takes AVX-512 only when it is told to, and then reads about a third quicker.
if all(map(torch.cpu.get_capabilities().get, AVX512_FLAGS)):
    os.environ.setdefault("CT2_FORCE_CPU_ISA", "AVX512")


class QuantisedBert:
    def __init__(self, base: Checkpoint, learned: Mapping[str, Array]) -> None:
        with base.loading() as folder:
            config = json.loads((folder / "config.json").read_bytes())
            file: Any = safe_open(folder / "model.safetensors", "numpy")
            weights = {name: file.get_tensor(name) for name in {*file.keys()} - {WORD_VECTORS}}
            words = _in_eight_bits(file.get_slice(WORD_VECTORS), config["vocab_size"])
        for name, own in weights.items():
            if (change := change_of(learned, ENCODER + name)) is not None:
                own += change
        spec, self._threads = _describe(config, weights, words), torch.get_num_threads()
        del weights, words
        spec.validate()
        with TemporaryDirectory(prefix="crowdvoice-") as converted:
            spec.save(converted)
            self._encoder = ctranslate2.Encoder(
                converted, compute_type="int8", inter_threads=self._threads, intra_threads=1
            )
        # It shares OpenMP with torch, and has just left one thread to all that comes after it.
        torch.set_num_threads(self._threads)

    def states(self, rows: Sequence[list[int]]) -> Iterator[tuple[int, Array]]:
        def forward(batch: list[int]) -> Iterator[tuple[int, Array]]:
            found = self._encoder.forward_batch([rows[at] for at in batch]).last_hidden_state
            return zip(batch, np.array(found), strict=True)

        batches = list(of_one_length(list(map(len, rows)), TOKENS_A_BATCH))
        with ThreadPoolExecutor(self._threads) as threads:
            for start in range(0, len(batches), BATCHES_AT_ONCE):
                for found in threads.map(forward, batches[start : start + BATCHES_AT_ONCE]):
                    yield from found


def of_one_length(lengths: Sequence[int], most_tokens: int) -> Iterator[list[int]]:
    """Every row number once, in batches of `most_tokens` at most, or else of one row."""
    order = sorted(range(len(lengths)), key=lengths.__getitem__)
    for length, alike in groupby(order, lengths.__getitem__):
        rows, size = list(alike), max(most_tokens // length, 1)
        yield from (rows[start : start + size] for start in range(0, len(rows), size))


def _in_eight_bits(matrix: Any, height: int) -> tuple[Array, Array]:
    """Its rows, and what each was multiplied by. The vocabulary's is too large to take whole."""
    rows, scales = [], []
    for start in range(0, height, ROWS_AT_ONCE):
        own = matrix[start : min(start + ROWS_AT_ONCE, height)].astype(np.float32)
        largest = np.abs(own).max(axis=1)
        scales.append(127 / np.where(largest > 0, largest, 127))
        rows.append(np.rint(own * scales[-1][:, None]).astype(np.int8))
    return np.concatenate(rows), np.concatenate(scales)


def _describe(config: dict[str, Any], weights: dict[str, Array], words: tuple[Array, Array]) -> Any:
    """CTranslate2's own converter would need the `transformers` library, which loads slowly."""

    def set_norm(target: Any, name: str) -> None:
        target.gamma, target.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]

    def set_linear(target: Any, *names: str) -> None:
        matrix, target.bias = (
            np.concatenate([weights[f"{name}.{part}"] for name in names])
            for part in ("weight", "bias")
        )
        target.weight, target.weight_scale = _in_eight_bits(matrix, len(matrix))

    encoder = TransformerEncoderSpec(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        pre_norm=False,
        activation=Activation.GELU,
        layernorm_embedding=True,
    )
    places, kinds = (
        weights[f"embeddings.{name}_embeddings.weight"] for name in ("position", "token_type")
    )
    encoder.scale_embeddings = False
    encoder.embeddings[0].weight, encoder.embeddings[0].weight_scale = words
    encoder.position_encodings.encodings = places + kinds[0]
    set_norm(encoder.layernorm_embedding, "embeddings.LayerNorm")
    for number, layer in enumerate(encoder.layer):
        own, attention = f"encoder.layer.{number}", layer.self_attention
        fused = (f"{own}.attention.self.{name}" for name in ("query", "key", "value"))
        set_linear(attention.linear[0], *fused)
        set_linear(attention.linear[1], f"{own}.attention.output.dense")
        set_norm(attention.layer_norm, f"{own}.attention.output.LayerNorm")
        set_linear(layer.ffn.linear_0, f"{own}.intermediate.dense")
        set_linear(layer.ffn.linear_1, f"{own}.output.dense")
        set_norm(layer.ffn.layer_norm, f"{own}.output.LayerNorm")
    spec = TransformerEncoderModelSpec(encoder)
    spec.config.layer_norm_epsilon = config["layer_norm_eps"]
    # It is given ids, yet wants a name for each.
    spec.register_vocabulary(list(map(str, range(config["vocab_size"]))))
    spec.config.unk_token = "0"
    return spec
