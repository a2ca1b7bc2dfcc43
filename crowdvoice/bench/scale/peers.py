"""What `bench scale` times the pipeline against. Each gives its seconds, less loading."""

import time
from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np
import torch
import transformers

from crowdvoice.models.encoders.pretrained import Checkpoint
from crowdvoice.models.encoders.transformer import TOKENS_A_BATCH, Transformer
from crowdvoice.models.state import Array
from crowdvoice.models.training.batching import within_tokens

T = TypeVar("T")

MINILM = Checkpoint(
    "sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
)
DISTILBERT = Checkpoint(
    "distilbert/distilbert-base-uncased-finetuned-sst-2-english",
    "714eb0fa89d2f80546fda750413ed43d93601a13",
)
WARM_UP_TEXTS = 20


def timed(work: Callable[[], T]) -> tuple[T, float]:
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def minilm_seconds(texts: Sequence[str]) -> float:
    encoder = Transformer(MINILM, "cpu")
    list(encoder.encode(texts[:WARM_UP_TEXTS]))
    return timed(lambda: list(encoder.encode(texts)))[1]


def distilbert_verdicts(texts: Sequence[str]) -> tuple[Array, float]:
    """Whether each is positive. Texts of like length share a batch."""
    source = {"pretrained_model_name_or_path": DISTILBERT.name, "revision": DISTILBERT.revision}
    tokeniser = transformers.AutoTokenizer.from_pretrained(**source)
    network = transformers.AutoModelForSequenceClassification.from_pretrained(**source).eval()

    @torch.inference_mode()
    def classify(texts: Sequence[str]) -> Array:
        tokens = tokeniser(list(texts), truncation=True)["input_ids"]
        verdicts = np.zeros(len(texts), bool)
        for rows in within_tokens(list(map(len, tokens)), TOKENS_A_BATCH["cpu"]):
            batch = tokeniser.pad({"input_ids": [tokens[at] for at in rows]}, return_tensors="pt")
            verdicts[rows] = network(**batch).logits.argmax(dim=1).numpy()
        return verdicts

    classify(texts[:WARM_UP_TEXTS])
    return timed(lambda: classify(texts))
