"""What `bench scale` compares times with. No peer's time includes loading its model."""

import time
from collections.abc import Callable, Sequence

from crowdvoice.models.encoders.pretrained import Checkpoint
from crowdvoice.models.encoders.transformer import Transformer

MINILM = Checkpoint(
    "sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
)
# A peer is timed on this many rows.
PEER_ROWS, WARM_UP_ROWS = 2000, 20


def seconds_of(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def seconds_a_text(checkpoint: Checkpoint, texts: Sequence[str]) -> float:
    """For plain torch on the CPU, in batches that are sorted by length."""
    encoder, timed = Transformer(checkpoint, "cpu"), texts[:PEER_ROWS]
    encoder.encode(timed[:WARM_UP_ROWS])
    return seconds_of(lambda: encoder.encode(timed)) / len(timed)
