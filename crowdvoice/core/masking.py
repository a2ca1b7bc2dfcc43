"""Masks e-mail addresses and phone, card and account numbers in text.

Each character becomes one `MASK`, so a span of the masked text is a span of the stored one too.
"""

import re
import unicodedata
from collections.abc import Iterator

import phonenumbers
import pyarrow as pa
import pyarrow.compute as pc
from stdnum import iban, luhn

MASK = "•"
Span = tuple[int, int]

_MAIL_HOSTS = "gmail|yahoo|hotmail|outlook|icloud|aol|gmx|proton(?:mail)?|qq|163|126"
# Few texts pass this, and only those reach Python. With a class as large as all letters in it,
# Arrow would take ten times as long.
_WORTH_A_LOOK = (
    rf"[@＠]|[(\[] ?(?i:at) ?[)\]]|(?i: at (?:{_MAIL_HOSTS}))|"
    r"\p{Nd}(?:[^A-Za-z]{0,3}\p{Nd}){6}"
)
# Chinese runs up to an address with no space between, so it is no part of one.
_LETTER = "0-9A-Za-z\u00c0-\u024f\u0400-\u04ff"
_AT, _DOT = r"(?:[@＠] ?| ?[(\[] ?at ?[)\]] ?)", r"(?:\.| ?[(\[] ?dot ?[)\]] ?)"
EMAIL = re.compile(
    rf"[{_LETTER}][{_LETTER}._%+'-]{{0,63}}{_AT}(?:[{_LETTER}-]{{1,63}}{_DOT}){{1,8}}[a-z]{{2,24}}",
    re.IGNORECASE,
)
# Only before a mail service, since "cheaper at amazon.com" is no address.
_SPELT_EMAIL = re.compile(
    rf"(?:[{_LETTER}][{_LETTER}._-]{{0,63}}(?: @ ?| at )|\w{{1,4}}[@＠])(?:{_MAIL_HOSTS})"
    r"(?:(?:\.| dot )(?:com?|net|[a-z]{2})\b){1,2}",
    re.IGNORECASE,
)
_GAP = r"(?: [\u2010-\u2015-] |  |[ \u00a0\u202f.\u2010-\u2015－-])"
# A number that is part of a code, an address or a price is left alone.
_BEFORE = (
    r"(?:(?<![\dA-Za-z_/=$€£¥])(?<!\d[.-])"
    r"|(?<=\d{7}/)|(?<=wa\.me/|phone=)|(?<=(?i:vx|wx|qq))|(?<=(?i:tel)))"
)
_AFTER = r"(?![\d_%]|[.-]\d)"
_CARD = re.compile(
    rf"{_BEFORE}(?=[2-6２-６])(?:\d{{13,19}}|\d{{4}}({_GAP})\d{{6}}\1\d{{4,5}}"
    rf"|\d{{4}}({_GAP})\d{{4}}\2\d{{4}}\2\d{{4}}(?P<rest>\2\d{{3}})?)(?![\d_%])"
)
_IBAN = re.compile(r"\b[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){2,7}(?: ?[A-Z\d]{1,3})?\b")
_INTERNATIONAL = re.compile(r"(?<![\dA-Za-z])\(?[+＋] ?\d[\d ()./\u00a0\u2010-\u2015-]{6,30}")
# Shapes that nothing else has: North America's, and China's mobile and service numbers.
_PLAINLY_A_PHONE = re.compile(
    rf"{_BEFORE}(?:(?:1{_GAP}?)?(?:\(\d{{3}}\){_GAP}?\d{{3}}{_GAP}?|\d{{3}}([.-])\d{{3}}[.-])\d{{4}}"
    rf"|[1１][3-9３-９]\d{_GAP}?\d{{4}}{_GAP}?\d{{4}}){_AFTER}"
)
_NUMBER = re.compile(
    rf"{_BEFORE}(?:\(\d{{2,5}}\){_GAP}?|\d{{3,5}}/(?=\d{{3}}\D?\d{{3}}))?\d{{1,15}}(?:{_GAP}\d{{1,11}}){{0,5}}{_AFTER}"
)
_DATE_OR_RANGE = re.compile(
    r"\d\d?([.-])\d\d?\1\d{2,4}\b.*|\d{4}([.-])\d\d?\2\d\d?\b.*|(?:19|20)\d\d\W(?:19|20)\d\d"
    r"|\d+0\W\d+00|\d+(?:\W000)+"
)
_CALL_ME = re.compile(
    r"(?:\b(?:call\w*|ring|dial\w*|text(?: me)?|sms|t[eé]l|t[eé]l[eé](?:ph|f)on\w*|fax|wa\.me"
    r"|(?:phone|mobile|cell|handy)(?! (?:has|had|shows|costs?|with)\b)|whatsapp|wechat|qq|hotline"
    r"|contact\w*|reach\w*|(?:my|mi|mon|meine|meu) n(?:o|umber|[uú]m[eé]ro|ummer)|(?:an)?ruf\w*"
    r"|appel\w*|llam\w*|m[oó]vil|celular|телефон\w*)\b"
    r"|电话|手机|微信|联系|致电|拨打|電話)[^\d.!?。]{0,25}\.? ?$",
    re.IGNORECASE,
)
_A_REFERENCE = re.compile(
    r"(?:\b(?:order|isbn|asin|serial|tracking|invoice|ticket|case|ref|reference|booking|model|part"
    r"|item|sku|upc|ean|code|error)\b(?:\W{0,3}(?:number|no|nr|num|id|is|was)\b){0,2}[^\w,]{0,4}"
    r"|订单\D{0,4}|单号\D{0,2})$",
    re.IGNORECASE,
)
CUE_CHARACTERS = 45
FEWEST_DIGITS, FULL_DIGITS, MOST_DIGITS = 7, 10, 15
# Where a whole number is dialled with no 0 before it.
UNPREFIXED_REGIONS = ("US", "IN", "BR", "CN")


def mask_column(texts: pa.ChunkedArray) -> pa.ChunkedArray:
    is_suspect = pc.fill_null(pc.match_substring_regex(texts, _WORTH_A_LOOK), False)
    if not pc.any(is_suspect).as_py():
        return texts
    masked = pa.array(map(mask, texts.filter(is_suspect).to_pylist()), texts.type)
    return pc.replace_with_mask(texts, is_suspect.combine_chunks(), masked)


def mask(text: str) -> str:
    for find in (_emails, _accounts, _cards, _international_phones, _national_phones):
        if spans := list(find(text)):
            characters = list(text)
            for start, end in spans:
                characters[start:end] = MASK * (end - start)
            text = "".join(characters)
    return text


def _emails(text: str) -> Iterator[Span]:
    return (match.span() for pattern in (EMAIL, _SPELT_EMAIL) for match in pattern.finditer(text))


def _accounts(text: str) -> Iterator[Span]:
    for match in _IBAN.finditer(text):
        # A word in capitals may follow it.
        for number in (match[0], match[0].rpartition(" ")[0]):
            if iban.is_valid(number, check_country=False):
                yield match.start(), match.start() + len(number)


def _cards(text: str) -> Iterator[Span]:
    for match in _CARD.finditer(text):
        # The three digits after sixteen may be its security code.
        numbers = (match[0], match[0].removesuffix(match["rest"] or ""))
        if any(luhn.is_valid(_digits(number)) for number in numbers):
            yield match.span()


def _international_phones(text: str) -> Iterator[Span]:
    """Any that is as long as its country's are: a mistyped number gives its owner away too."""
    for match in _INTERNATIONAL.finditer(text):
        # Another number may follow, so the longest start that is a phone number counts.
        for group in reversed(list(re.finditer(r"\d+", match[0]))):
            if phonenumbers.is_possible_number_string(match[0][: group.end()], "ZZ"):
                yield match.start(), match.start() + group.end()
                break


def _national_phones(text: str) -> Iterator[Span]:
    for pattern in (_PLAINLY_A_PHONE, _NUMBER):
        for match in pattern.finditer(text):
            before = text[max(0, match.start() - CUE_CHARACTERS) : match.start()]
            is_plain = pattern is _PLAINLY_A_PHONE and not match[0].isdigit()
            if is_plain or _is_a_phone(match[0], before):
                yield match.span()


def _is_a_phone(number: str, before: str) -> bool:
    digits = _digits(number)
    if not FEWEST_DIGITS <= len(digits) <= MOST_DIGITS or _DATE_OR_RANGE.fullmatch(number):
        return False
    reference = _A_REFERENCE.search(before)
    if reference and not _CALL_ME.search(before, reference.start()):
        return False
    if _CALL_ME.search(before):
        return True
    if digits.startswith("0"):
        return len(digits) >= FULL_DIGITS or (len(digits) == FULL_DIGITS - 1 and digits != number)
    is_a_list = re.search(r"\d{3}", number) is None
    return (
        len(digits) >= FULL_DIGITS
        and not is_a_list
        and any(_is_valid_in(region, digits) for region in UNPREFIXED_REGIONS)
    )


def _is_valid_in(region: str, digits: str) -> bool:
    try:
        return phonenumbers.is_valid_number(phonenumbers.parse(digits, region))
    except phonenumbers.NumberParseException:
        # It starts as a call abroad does, as 1123400 does in China, and names no country.
        return False


def _digits(number: str) -> str:
    return "".join(str(unicodedata.decimal(each)) for each in number if each.isdecimal())
