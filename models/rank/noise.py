"""Marks gibberish, and text that is about something else than its item."""

from collections import Counter
from itertools import chain

import numpy as np
import pandas as pd

from crowdvoice.models.rank.texts import (
    MAX_ODD_SHARE,
    TermMatrix,
    Texts,
    hash_stem,
    looks_like_word,
)
from crowdvoice.models.state import Array

# With fewer texts there is no topic to be off.
MIN_TEXTS = 4
MIN_TOPIC_FOCUS = 0.46
# Where texts share few nouns anyway, a shortfall of fewer standard errors than this is chance.
MIN_SHORTFALL = 1.75
# Every text is granted this many deviations of support, so a few unshared nouns prove nothing.
BENEFIT_OF_DOUBT = 2


def find_noise(texts: Texts, languages: Array) -> Array:
    is_noise = find_gibberish(texts)
    # A Spanish review among English ones shares no word with them, and is none the worse for it.
    for language in set(languages.tolist()):
        peers = np.flatnonzero((languages == language) & ~is_noise)
        if len(peers) >= MIN_TEXTS:
            is_noise[peers] = find_off_topic(texts[peers])
    return is_noise


def find_gibberish(texts: Texts) -> Array:
    """Texts with no words, or mostly ones that look like no word and that no other text has."""
    is_gibberish: Array = texts.lengths() == 0
    if len(suspects := np.flatnonzero(texts.hashed.may_be_gibberish[texts.rows])):
        distinct = list(map(set, texts[suspects].words()))
        odd = [[hash_stem(x) for x in words if not looks_like_word(x)] for words in distinct]
        users = _count_users(texts, np.fromiter(chain.from_iterable(odd), np.uint64))
        for at, words, stems in zip(suspects, distinct, odd, strict=True):
            is_gibberish[at] = sum(users[each] == 1 for each in stems) > MAX_ODD_SHARE * len(words)
    return is_gibberish


def _count_users(texts: Texts, stems: Array) -> Counter[int]:
    phrases = texts.phrases()
    places = np.flatnonzero(pd.Series(phrases.values, copy=False).isin(stems))
    users = np.searchsorted(phrases.edges, places, "right")
    uses = set(zip(phrases.values[places].tolist(), users.tolist(), strict=True))
    return Counter(stem for stem, _ in uses)


def find_off_topic(texts: Texts) -> Array:
    """Texts whose nouns find far less support than as many nouns find on average."""
    matrix = TermMatrix(texts.nouns())
    support = matrix.by_use(np.sqrt(matrix.others))
    if not support.any():
        return np.zeros(len(texts), dtype=bool)
    nouns, found, deviation = matrix.sizes, matrix.sum_by_text(support), support.std()
    expected, granted = nouns * support.mean(), BENEFIT_OF_DOUBT * deviation
    is_far: Array = found + granted < MIN_TOPIC_FOCUS * (expected + granted)
    is_sure: Array = expected - found > MIN_SHORTFALL * deviation * np.sqrt(nouns)
    return is_far & is_sure
