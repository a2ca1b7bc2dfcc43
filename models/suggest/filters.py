"""What makes any text unfit to show as a draft. It needs no training."""

import json
import re
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from itertools import pairwise

import numpy as np

from crowdvoice.core.language import HAN, has_han
from crowdvoice.models.nlp.function_words import CONTRASTS
from crowdvoice.models.nlp.lexicon import contradicting, token_scores, valence_of
from crowdvoice.models.nlp.negation import is_plain_negation
from crowdvoice.models.nlp.tokens import Tokens
from crowdvoice.models.suggest.detokeniser import words_of

MIN_WORDS, MAX_WORDS = 2, 24
# Said to someone's face, a word this harsh is an insult. VADER's "awful" is -2.
HARSH = -2.0
_ADDRESSING = frozenset("you your you're youre u ur 你 你们".split())  # noqa: SIM905

# Nothing else: so no link, handle, number, price, emoji or mark of an unknown word.
_ENGLISH = re.compile(r"(?:[A-Za-z]+(?:['-][A-Za-z]+)*(?:[,.!?] | |[.!?]$))+")
_CHINESE = re.compile(f"(?:[{HAN}]+(?:[，、。！？](?!$)|[。！？]$))+")
_SENTENCE_END = re.compile("[.!?。！？]")


def why_unfit(draft: str) -> str | None:
    if not (_CHINESE if has_han(draft) else _ENGLISH).fullmatch(draft):
        return "a link, a number or a stray mark"
    words = words_of(draft)
    if not MIN_WORDS <= len(words) <= MAX_WORDS:
        return "too few words, or too many"
    if not all(map(_is_whole, sentences_of(draft))):
        return "a broken sentence"
    if mentions("insults", draft) or (_is_harsh(words) and not _ADDRESSING.isdisjoint(words)):
        return "an insult"
    return "an advertisement" if mentions("advertising", draft) else None


def opposes(text: str, grade: int) -> bool:
    """Plain praise for the lowest grade, harshness for the others, or a "but" for the highest."""
    if grade == 1:
        return _contradicts(text, is_positive=False)
    words = words_of(text)
    is_grudging = grade == 3 and (_contradicts(text, True) or not CONTRASTS.isdisjoint(words))
    return is_grudging or _is_harsh(words)


def sentences_of(draft: str) -> list[str]:
    return [each.strip() for each in _SENTENCE_END.split(draft) if each.strip()]


def _contradicts(text: str, is_positive: bool) -> bool:
    # Most texts have no word that could, and arrays are slow for one text.
    sign, words = 1 if is_positive else -1, words_of(text)
    if not any(sign * valence_of(word) < 0 or is_plain_negation(word) for word in words):
        return False
    return bool(contradicting(token_scores(Tokens.of_texts([text])), np.array([is_positive]))[0])


def _is_harsh(words: Sequence[str]) -> bool:
    """English only, since our Chinese list has no degrees. "Bad" is spared for "not bad"."""
    return any(valence_of(word) <= HARSH for word in words if word.isascii() and word != "bad")


def _is_whole(sentence: str) -> bool:
    words = words_of(sentence)
    dangles = words[0] in listed("cannot open") or words[-1] in listed("cannot end")
    return not dangles and not _stutters(words)


def _stutters(words: Sequence[str]) -> bool:
    pairs = list(pairwise(words))
    return len(set(pairs)) < len(pairs) or any(first == second for first, second in pairs)


def mentions(kind: str, text: str) -> bool:
    return _pattern(kind).search(text.lower()) is not None


@cache
def listed(kind: str) -> frozenset[str]:
    """One list of words.json, in both languages."""
    lists = json.loads(files(__package__).joinpath("words.json").read_bytes())
    return frozenset(" ".join(lists[kind]).split())


@cache
def _pattern(kind: str) -> re.Pattern[str]:
    """In an English entry, * stands for any letters and _ for a space."""
    entries = sorted(listed(kind))
    english = "|".join(x for x in entries if not has_han(x)).replace("*", "[a-z]*")
    return re.compile(
        "|".join([rf"\b(?:{english.replace('_', '[ -]')})\b", *filter(has_han, entries)])
    )
