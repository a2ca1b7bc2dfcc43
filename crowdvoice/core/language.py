"""Tells a review's language. English and Chinese are analysed; the rest are kept and counted."""

import re
from functools import cache
from typing import Any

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
    text = text[:CLASSIFIED_CHARACTERS]
    if _is_plainly_english(text):
        return "en"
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


def language_of(text: str, given: str | None) -> str:
    """A given "en-GB" or "zh_CN" holds. Anything but a language's code, such as "US", does not."""
    code = (given or "").strip().lower().replace("_", "-").split("-")[0]
    code = _ALIASES.get(code, code)
    is_code = code in SUPPORTED_LANGUAGES or (len(code) == 2 and code in _classifier().nb_classes)
    return code if is_code else detect_language(text)


def has_han(text: str) -> bool:
    return not text.isascii() and _HAN.search(text) is not None


def _is_plainly_english(text: str) -> bool:
    words = text.lower().split()
    found = sum(map(_ENGLISH_WORDS.__contains__, words))
    is_latin = len(text.encode("ascii", "ignore")) > 0.95 * len(text) and not has_han(text)
    return is_latin and found >= max(MIN_ENGLISH_WORDS, ENGLISH_SHARE * len(words))


@cache
def _classifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
