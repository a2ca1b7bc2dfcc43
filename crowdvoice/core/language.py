"""Tells a review's language. English and Chinese are analysed; the rest are kept and counted."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

SUPPORTED_LANGUAGES = ("en", "zh")
# The fact by which a themes model says that it is not limited to SUPPORTED_LANGUAGES.
READS_ANY_LANGUAGE = "reads_any_language"
UNDETERMINED = "und"

_ALIASES = {
    **dict.fromkeys(["eng", "english"], "en"),
    **dict.fromkeys(["zho", "chi", "cn", "chinese", "中文"], "zh"),
}

HAN = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
_HAN = re.compile(f"[{HAN}]")
_KANA = re.compile("[\u3041-\u3096\u30a1-\u30fa]")
_LATIN_WORD = re.compile("[A-Za-z\u00c0-\u024f]+")
_LETTER = re.compile(r"[^\W\d_]")

# A few words of Latin script say little, so they count as English unless the classifier is sure.
SURE_PROBABILITY = 0.6
CLASSIFIED_CHARACTERS = 1000
# The classifier costs more than all else in preparation. A text is English without it if words
# that other languages hardly use make up this share of it.
ENGLISH_SHARE, MIN_ENGLISH_WORDS = 0.15, 3
_ENGLISH_WORDS = frozenset(
    """the and it this that with for of you my but not have has very are be they these would will
    when which just from than can if there what were had your it's don't great good""".split()  # noqa: SIM905
)


def detect_language(text: str) -> str:
    """An ISO 639 code, or "und" for a text with no letters."""
    return detect_languages([text])[0]


def detect_languages(texts: Sequence[str]) -> list[str]:
    """What `detect_language` gives for each, but sooner."""
    starts = [text[:CLASSIFIED_CHARACTERS] for text in texts]
    pairs = zip(starts, _have_english_words(starts).tolist(), strict=True)
    return ["en" if has and _is_latin(text) else _classified(text) for text, has in pairs]


def languages_of(texts: Sequence[str], given: Sequence[str | None]) -> list[str]:
    """A given "en-GB" or "zh_CN" holds. Anything but a language's code, such as "US", does not."""
    codes = {each: _code_in(each) for each in set(given)}
    pairs = zip(texts, given, strict=True)
    detected = iter(detect_languages([text for text, each in pairs if not codes[each]]))
    return [codes[each] or next(detected) for each in given]


def has_han(text: str) -> bool:
    return not text.isascii() and _HAN.search(text) is not None


def _classified(text: str) -> str:
    letters = len(_LETTER.findall(text))
    if not letters:
        return UNDETERMINED
    han, latin_words = len(_HAN.findall(text)), _LATIN_WORD.findall(text)
    # Chinese reviews are full of Latin product names, and borrow the odd kana.
    if han and han >= len(latin_words):
        return "ja" if len(_KANA.findall(text)) > han / 4 else "zh"
    language, probability = _classifier().classify(text.lower())
    mostly_latin = sum(map(len, latin_words)) > letters / 2
    return "en" if mostly_latin and probability < SURE_PROBABILITY else str(language)


def _code_in(given: str | None) -> str | None:
    code = (given or "").strip().lower().replace("_", "-").split("-")[0]
    code = _ALIASES.get(code, code)
    is_code = code in SUPPORTED_LANGUAGES or (len(code) == 2 and code in _classifier().nb_classes)
    return code if is_code else None


def _have_english_words(texts: list[str]) -> NDArray[np.bool_]:
    lowered = pc.ascii_trim_whitespace(pc.ascii_lower(pa.array(texts, pa.large_string())))
    words = pc.ascii_split_whitespace(lowered)
    is_english = pc.is_in(words.flatten(), pa.array(_ENGLISH_WORDS, pa.large_string()))
    edges = words.offsets.to_numpy()
    found = np.diff(np.searchsorted(np.flatnonzero(is_english), edges))
    are_enough: NDArray[np.bool_] = found >= np.maximum(
        MIN_ENGLISH_WORDS, ENGLISH_SHARE * np.diff(edges)
    )
    return are_enough


def _is_latin(text: str) -> bool:
    return text.isascii() or (
        len(text.encode("ascii", "ignore")) > 0.95 * len(text) and not has_han(text)
    )


@cache
def _classifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
