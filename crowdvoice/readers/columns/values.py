"""Parsers for one cell: ratings, votes, labels and flags. Each gives None if it cannot."""

import re
import unicodedata
from collections.abc import Mapping
from typing import NamedTuple

NUMBER = r"[-+]?(?:\d{1,9}(?:[.,]\d{1,20})?|\.\d{1,20})(?:e[-+]?\d\d?)?"
NUMBER_WORDS = {
    **{word: str(n) for n, word in enumerate(["one", "two", "three", "four", "five"], 1)},
    **{word: str(n) for n, word in enumerate("一二三四五", 1)},
}
RATING_FORMS = [
    re.compile(form)
    for form in (
        rf"(?:rated:? |rating:? )?(?P<value>{NUMBER}) ?(?:stars?|颗?星级?|分|[★⭐*])?",
        rf"\D*?(?P<value>{NUMBER}) ?(?:stars? |分)?(?:/|out of|of|von|sur|su|de|van) ?"
        rf"(?P<scale>{NUMBER})\D*",
        rf"(?P<value>{NUMBER}) ?(?:颗?星|分)\W*(?:最多|满分|共) ?(?P<scale>{NUMBER})\D*",
        rf"(?P<scale>{NUMBER})つ星のうち ?(?P<value>{NUMBER})",
        # A survey's "4 - Good".
        r"(?P<value>\d{1,2}) ?[-–=:(] ?[^\d]+",
    )
]
HEADER_SCALE = re.compile(r"(?:\b[01] ?(?:-|–|~|to) ?|out\W*of\W*|(?<!\d\d)/ ?|满分)(\d+)")
VOTES = re.compile(r"\[?(\d{1,3}(?:[,. ']\d{3})+(?!\d)|\d{1,15})(?:[.,]0+)?(?![.\d]|k\b).*")

GRADES = {
    word: grade
    for grade, words in {
        1: "negative neg n bad false 差评 负面 负向 消极",
        2: "neutral moderate mixed neu 中评 中性 中立",
        3: "positive pos p good true 好评 正面 正向 积极",
    }.items()
    for word in words.split()
}
FLAGS = {
    word: flag
    for flag, words in {
        True: "true|t|yes|y|1|1.0|1,0|wahr|vrai|ja|oui|是|推荐|✓|✔|"
        "verified|verified purchase|trip verified|recommended",
        False: "false|f|no|n|0|0.0|0,0|falsch|faux|nein|non|否|不推荐|"
        "unverified|not verified|not recommended",
    }.items()
    for word in words.split("|")
}
LANGUAGES = {"english": "en", "chinese": "zh", "英文": "en", "英语": "en", "中文": "zh"}


class Rating(NamedTuple):
    value: float
    scale: float | None


def plain(cell: str) -> str:
    """Lower case, with ASCII digits and single spaces."""
    return " ".join(unicodedata.normalize("NFKC", cell).lower().split())


def parse_number(cell: str) -> float | None:
    text = plain(cell)
    return float(text.replace(",", ".")) if re.fullmatch(NUMBER, text) else None


def parse_rating(cell: str) -> Rating | None:
    """A rating and the scale that it states: "4,5", "4/5", "4.0 out of 5 stars", "★★★★☆"."""
    text = plain(cell[:100]).replace("\ufe0f", "").replace("−", "-")
    if re.fullmatch("[★⭐]+☆*", text):
        return Rating(len(text.rstrip("☆")), len(text) if "☆" in text else None)
    if text.endswith("%"):
        percent = parse_number(text[:-1])
        return None if percent is None else Rating(percent, 100)
    text = re.sub(r"^[a-z]+|^.", lambda word: NUMBER_WORDS.get(word[0], word[0]), text)
    for form in RATING_FORMS:
        if match := form.fullmatch(text):
            scale = parse_number(match.groupdict().get("scale", ""))
            value = float(match["value"].replace(",", "."))
            return Rating(value, scale) if scale is None or scale > 0 else None
    return None


def scale_in_header(column: str) -> float | None:
    """The scale that a column's name states: "Rating (1-10)"."""
    match = HEADER_SCALE.search(plain(column))
    return (float(match[1]) or None) if match else None


def parse_votes(cell: str) -> int | None:
    """The helpful votes in "1,234", "7/9", "[2, 4]" or "One person found this helpful"."""
    text = re.sub("^one ", "1 ", plain(cell[:100]))
    if text.startswith("["):
        text = text.partition(",")[0]
    match = VOTES.fullmatch(text)
    digits = re.sub(r"\D", "", match[1]) if match else ""
    return int(digits) if 0 < len(digits) <= 15 else None


def parse_flag(cell: str) -> bool | None:
    return FLAGS.get(plain(cell))


def parse_grade(cell: str) -> int | None:
    return parse_polarity(cell, {1: 1, 2: 2, 3: 3})


def parse_polarity(cell: str, numbers: Mapping[float, int]) -> int | None:
    """The grade that a sentiment label stands for, given what the column's numbers stand for."""
    number = parse_number(cell)
    return GRADES.get(plain(cell)) if number is None else numbers.get(number)


def parse_language(cell: str) -> str | None:
    """The language of "en", "en-GB" or "English"."""
    text = plain(cell)
    match = re.fullmatch(r"([a-z]{2,3})(?:[-_]\w+)*", text)
    return match[1] if match else LANGUAGES.get(text)
