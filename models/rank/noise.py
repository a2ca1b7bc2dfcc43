"""Marks gibberish, and text that is about something else than its item."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from crowdvoice.models.rank.wording import Uses, Wording, hash_stem
from crowdvoice.models.state import Array

MIN_REAL_WORD_SHARE = 0.5
# Three letters in a row are pronounceable if this many dictionary words have them.
MIN_TRIGRAM_WORDS = 10
# With fewer texts there is no topic to be off.
MIN_TEXTS = 4
MIN_TOPIC_FOCUS = 0.46
# Where texts share few nouns anyway, a shortfall of fewer standard errors than this is chance.
MIN_SHORTFALL = 1.75
# Every text is granted this many deviations of support, so a few unshared nouns prove nothing.
BENEFIT_OF_DOUBT = 2
_SHORT_NUMBER = re.compile(r"\d{1,4}[a-z]{0,3}")
_PLAIN_LATIN = re.compile(r"[a-z0-9_]+")


def find_noise(texts: Sequence[Wording], languages: Array) -> Array:
    is_noise = find_gibberish(texts)
    # A Spanish review among English ones shares no word with them, and is none the worse for it.
    for language in set(languages):
        peers = np.flatnonzero((languages == language) & ~is_noise)
        if len(peers) >= MIN_TEXTS:
            is_noise[peers] = find_off_topic([texts[index] for index in peers.tolist()])
    return is_noise


def find_gibberish(texts: Sequence[Wording]) -> Array:
    """Texts with no words, or mostly ones that look like no word and that no other text has."""
    users = Counter(stem for text in texts for stem in set(map(hash_stem, text.words)))
    real = {
        word: users[hash_stem(word)] > 1 or _looks_like_word(word)
        for word in set().union(*(text.words for text in texts))
    }
    distinct = (set(text.words) for text in texts)
    shares = [sum(real[word] for word in words) / max(len(words), 1) for words in distinct]
    return np.array(shares) < MIN_REAL_WORD_SHARE


def find_off_topic(texts: Sequence[Wording]) -> Array:
    """Texts whose nouns find far less support than as many nouns find on average."""
    uses = Uses.of([text.nouns for text in texts])
    support = np.sqrt(uses.sum_of_others())
    if not support.any():
        return np.zeros(len(texts), dtype=bool)
    nouns, found, deviation = uses.sum_by_text(), uses.sum_by_text(support), support.std()
    expected, granted = nouns * support.mean(), BENEFIT_OF_DOUBT * deviation
    is_far: Array = found + granted < MIN_TOPIC_FOCUS * (expected + granted)
    is_sure: Array = expected - found > MIN_SHORTFALL * deviation * np.sqrt(nouns)
    return is_far & is_sure


def _looks_like_word(word: str) -> bool:
    if not _PLAIN_LATIN.fullmatch(word) or _SHORT_NUMBER.fullmatch(word):
        return True
    words, trigrams = _english()
    return word in words or trigrams.issuperset(_trigrams(word))


@cache
def _english() -> tuple[frozenset[str], frozenset[str]]:
    """The words of the tagger's dictionary, and their pronounceable letter trigrams."""
    from textblob.en import lexicon

    words = frozenset(word.lower() for word in lexicon if word.isalpha())
    counts = Counter(trigram for word in words for trigram in _trigrams(word))
    return words, frozenset(each for each, count in counts.items() if count >= MIN_TRIGRAM_WORDS)


def _trigrams(word: str) -> Iterator[str]:
    marked = f" {word} "
    return (marked[at : at + 3] for at in range(len(word)))
