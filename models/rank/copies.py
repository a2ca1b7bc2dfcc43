"""Finds texts that are lightly edited copies, by MinHash, without comparing every pair."""

from collections.abc import Sequence

import numpy as np

from crowdvoice.models.rank.wording import Wording
from crowdvoice.models.state import Array

# Two people can write nearly the same short sentence; a longer one was copied.
MIN_WORDS = 15
MIN_JACCARD = 0.8
# A pair at MIN_JACCARD meets in some band 99 times in 100.
BANDS, HASHES_A_BAND = 10, 4
# RandomState's stream is frozen across NumPy versions. Odd factors permute 64-bit hashes.
_FACTORS = np.random.RandomState(0).randint(2**64, size=BANDS * HASHES_A_BAND, dtype=np.uint64) | 1


def find_originals(texts: Sequence[Wording]) -> list[int]:
    """For each text, the index of the shortest text that it nearly repeats, or else its own.

    A text is compared with originals only, so that small edits cannot chain unlike texts together.
    """
    originals = list(range(len(texts)))
    first_in_bucket: dict[bytes, int] = {}
    for index in sorted(originals, key=lambda each: len(texts[each].words)):
        if len(texts[index].words) < MIN_WORDS:
            continue
        phrases = texts[index].phrases
        signature = np.outer(_FACTORS, phrases).min(axis=1)
        buckets = [band.tobytes() for band in signature.reshape(BANDS, HASHES_A_BAND)]
        for met in dict.fromkeys(map(first_in_bucket.get, buckets)):
            if met is not None and _jaccard(phrases, texts[met].phrases) >= MIN_JACCARD:
                originals[index] = met
                break
        else:
            for bucket in buckets:
                first_in_bucket.setdefault(bucket, index)
    return originals


def _jaccard(first: Array, second: Array) -> float:
    shared = len(np.intersect1d(first, second, assume_unique=True))
    return shared / (len(first) + len(second) - shared)
