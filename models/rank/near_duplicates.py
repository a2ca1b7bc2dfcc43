"""Finds texts that are lightly edited copies, by MinHash, without comparing every pair."""

import numpy as np
import pandas as pd

from crowdvoice.core.ragged import Ragged, changes
from crowdvoice.models.rank.texts import Texts
from crowdvoice.models.state import Array

# Two people can write nearly the same short sentence; a longer one was copied.
MIN_WORDS = 15
MIN_JACCARD = 0.8
# A pair at MIN_JACCARD meets in some band 99 times in 100.
BANDS, HASHES_A_BAND = 10, 4
# And it shares fewer of its hashes than this 5 times in a million.
MIN_SHARED_HASHES = 20
# RandomState's stream is frozen across NumPy versions. Odd factors permute 64-bit hashes.
_FACTORS = np.random.RandomState(0).randint(2**64, size=BANDS * HASHES_A_BAND, dtype=np.uint64) | 1
# Their phrases fit the processor's cache.
_TEXTS_AT_ONCE = 512


def find_originals(texts: Texts, item: Array) -> Array:
    """For each text, the index of its item's shortest text that it nearly repeats, or else its own.

    A text is compared with originals only, so that small edits cannot chain unlike texts together.
    """
    lengths, phrases = texts.lengths(), texts.hashed.phrases
    order = np.argsort(lengths, kind="stable")
    order = order[lengths[order] >= MIN_WORDS]
    signatures = _signatures(phrases)[texts.rows[order]]
    buckets = _buckets(signatures, item[order])
    suspects = _suspects(signatures, buckets)
    originals, rows = np.arange(len(texts)), texts.rows
    first_in_bucket: dict[int, int] = {}
    for index, own in zip(order[suspects].tolist(), buckets[suspects].tolist(), strict=True):
        for met in dict.fromkeys(map(first_in_bucket.get, own)):
            if met is not None and _are_alike(phrases[rows[index]], phrases[rows[met]]):
                originals[index] = met
                break
        else:
            for bucket in own:
                first_in_bucket.setdefault(bucket, index)
    return originals


def _signatures(phrases: Ragged) -> Array:
    """A row of least hashes for each text."""
    signatures = np.zeros((len(phrases.sizes), len(_FACTORS)), np.uint64)
    for first in range(0, len(signatures), _TEXTS_AT_ONCE):
        part = phrases.part(first, _TEXTS_AT_ONCE)
        least = [part.reduce(np.minimum, part.values * factor) for factor in _FACTORS]
        signatures[first : first + _TEXTS_AT_ONCE] = np.transpose(least)
    return signatures


def _buckets(signatures: Array, item: Array) -> Array:
    """For each text and band, a hash of the band and the item."""
    bands = signatures.reshape(-1, BANDS, HASHES_A_BAND)
    buckets: Array = bands @ _FACTORS[:HASHES_A_BAND] + item.astype(np.uint64)[:, None]
    return buckets


def _suspects(signatures: Array, buckets: Array) -> Array:
    """In a large item most texts meet others by chance. These meet one that is much like them."""
    is_suspect = np.zeros(len(buckets), bool)
    for band in buckets.T:
        # Buckets are numbered as they are met, so a text that opens one raises the highest.
        bucket = pd.factorize(band)[0]
        is_later = ~changes(np.maximum.accumulate(bucket))
        later = np.flatnonzero(is_later)
        firsts = np.flatnonzero(~is_later)[bucket[later]]
        is_near = (signatures[later] == signatures[firsts]).sum(axis=1) >= MIN_SHARED_HASHES
        is_suspect[later[is_near]] = is_suspect[firsts[is_near]] = True
    return is_suspect


def _are_alike(first: Array, second: Array) -> bool:
    one, other = set(first.tolist()), set(second.tolist())
    return len(one & other) / len(one | other) >= MIN_JACCARD
