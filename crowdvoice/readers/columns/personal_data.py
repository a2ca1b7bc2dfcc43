"""Tells the columns that hold personal data, by their names and by their values."""

import ipaddress
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from itertools import chain
from urllib.parse import unquote

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from crowdvoice.core.masking import EMAIL, MASK, mask, mask_column
from crowdvoice.core.text import MISSING
from crowdvoice.readers.cells import map_distinct
from crowdvoice.readers.columns.headers import FIELD_NAMES, KNOWN_KEYS, key
from crowdvoice.readers.columns.meanings import is_unnamed, words_of
from crowdvoice.readers.columns.values import parse_flag

SAMPLE_ROWS = 200
# A survey's second and third header rows are among the first cells.
HEADER_ROWS = 2
LONGEST_VALUE = 200

_PERSON = (
    "author|reviewer|user|customer|profile|member|buyer|guest|client|commenter|poster|respondent"
    "|passenger|person|contact|owner|writer|billing|shipping|recipient|cardholder|patient|employee"
    "|agent|staff|driver|requester|assignee"
)
# Searched for in a name's key, which has no spaces.
_PERSONAL_KEY = re.compile(
    rf"({_PERSON}).*(name|handle|login|url|link|avatar|photo|image)"
    r"|(first|middle|last|full|nick|sur|given|family|display|screen|your|real|account)name"
    rf"|nameof(the)?({_PERSON})|email|e?mailaddr|(phone|mobile|cell|contact|card|account)n(um|o$)"
    r"|ipaddr|remoteaddr|dateofbirth|birth(da|year)|latitude|longitude|post(al)?code|zipcode|passport"
    r"|socialsecurity|creditcard|whatsapp|wechat|vorname|nachname|geburts|anschrift|pr[eé]nom"
    r"|apellido|昵称|姓名|用户名|邮箱|手机号|电话|地址|住址|收货人|收件人|联系人|联系方式|身份证|生日|出生"
    r"|经度|纬度|微信|邮编|氏名|住所|電話"
    r"|名前|生年月日|이름|주소|전화|имя|фамилия|адрес|рождения|naissance|nacimiento|nascimento|nascita"
    r"|adresse$|stra(ss|ß)e$|(breiten|längen)grad|nationalid|(handy|telefon|mobil)(nummer|nr)"
    r"|^(dob|born|mobil|客户|顾客|(ship|bill|sold|deliver)(ped|ed)?to|twitter|linkedin|instagram)$"
)
_PERSONAL_WORDS = frozenset(
    """address addr street zip ip dob ssn iban lat lng lon gps geo coordinates tel telephone
    telefon telefono téléphone teléfono fax adresse dirección indirizzo endereço courriel correo
    plz nom nombre nome qq""".split()  # noqa: SIM905
)
# These also name a kind of device or channel, so their values decide.
_DOUBTFUL_WORDS = frozenset(["phone", "mobile", "cell", "contact", "card", "handy", "手机"])
# "Billing address country" is a country, and "IP rating" no address.
_HARMLESS_ENDS = frozenset(
    """country region state province city town model type brand os method reason channel category
    class cabin colour color size plan product variant version route aircraft airline airport hotel
    lounge store shop branch location rating score issue issues 国家 城市""".split()  # noqa: SIM905
)

_STREET = re.compile(
    r"\b\d{1,5}[A-Za-z]?,? (?:[\w.'-]+ ){1,4}(?:st|street|rd|road|ave|avenue|lane|ln|drive|dr|blvd"
    r"|boulevard|way|court|ct|place|close|terrace)\b|\b\d{1,4},? (?:rue|avenue|boulevard)\b"
    r"|(?:stra(?:ß|ss)e|str\.|weg|straat|gasse) \d|\b(?:calle|rua|via) [\w ]{3,30},? \d"
    r"|[路街道巷]\d+号|(?-i:\b[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}$)",
    re.IGNORECASE,
)
_POSITION = re.compile(r"(?:POINT)?\W*\d{1,3}\.\d{3,}[, ] ?-?\d{1,3}\.\d{3,}\W*")
_PROFILE_OR_SSN = re.compile(
    r"(?:linkedin\.com/in|(?:facebook|instagram|twitter|//x|tiktok)\.com)/[\w.@-]+/?$"
    r"|^\d{3}-\d\d-\d{4}$"
)
_NETWORK_ADDRESS = re.compile(r"(?<![\w./])\d{1,3}(?:\.\d{1,3}){3}(?![\w.])")
# Their values may be shaped like a network address or a phone number.
_CODE_WORDS = frozenset(["version", "build", "firmware", "ean", "upc", "gtin", "isbn", "sku"])
# Of the cells, those that are nothing but a contact, as where a question was optional.
CONTACT_SHARE = 0.2
_FULL_NAME = re.compile(r"\w[\w'’-]+(?: (?:van|de|von|da|del|\w\.?|\w[\w'’-]+)){1,2}")


def sampled(rows: NDArray[np.int64]) -> NDArray[np.int64]:
    """Enough of these row numbers to judge a column by, evenly spread."""
    return rows[np.linspace(0, len(rows) - 1, min(SAMPLE_ROWS, len(rows)), dtype=int)]


def holds_personal_data(labels: Sequence[str], cells: Iterable[str]) -> bool:
    """`labels` are the column's name, and what the header's other rows have for it."""
    filled = [cell.strip()[:LONGEST_VALUE] for cell in cells if cell.strip()]
    sample = [filled[n] for n in sampled(np.arange(len(filled)))]
    values = [cell for cell in sample if cell.lower() not in MISSING]
    # Only a label that no later row repeats: "Email" may be an answer too.
    below = [x for x in sample[:HEADER_ROWS] if len(sample) > HEADER_ROWS and sample.count(x) == 1]
    below = [x for x in below if x.lower() in ("name", "email") or (" " in x and len(x) < 30)]
    words = words_of(labels[0])
    is_flag = all(parse_flag(cell) is not None and not cell.isdigit() for cell in values)
    if (values and is_flag) or (words and words[-1] in _CODE_WORDS):
        return False
    if any(map(_is_personal_name, labels)) or any(_is_header_of_a_person(x) for x in below):
        return True
    return bool(values) and _has_personal_values(labels[0], values)


def identifies_people(cells: pa.ChunkedArray) -> bool:
    """Of a column that would be published as it is, such as the id or the link."""
    suspects = cells.filter(pc.match_substring_regex(cells, "@|%40"))
    samples = (x.take(sampled(np.arange(len(x)))).to_pylist() for x in (cells, suspects))
    sample = filter(None, chain.from_iterable(samples))
    return any(EMAIL.search(unquote(x)) or _PROFILE_OR_SSN.search(x) for x in sample)


def _has_personal_values(column: str, values: list[str]) -> bool:
    words = words_of(column)
    # Among other numbers, some look like a phone's by chance.
    is_mixed = not all(cell.isdigit() for cell in values)
    has_a_few = is_mixed and _share(values, lambda x: not mask(x).strip(MASK)) >= CONTACT_SHARE
    if has_a_few or _share(values, _is_contact) >= 0.5:
        return True
    if words == ["long"]:
        return _share(values, re.compile(r"-?\d{1,3}\.\d{3,}").fullmatch) >= 0.5
    if words and (words[-1] in _HARMLESS_ENDS or key(column) in KNOWN_KEYS):
        return False
    is_varied = len(set(values)) > 0.6 * len(values)
    if not _DOUBTFUL_WORDS.isdisjoint(words):
        return _share(values, lambda x: sum(map(str.isdigit, x)) >= 6 or _is_name(x)) >= 0.5
    if is_unnamed(column):
        return is_varied and _share(values, _is_capitalised) >= 0.8
    return is_varied and len(values) > 2 and _share(values, _is_name) >= 0.8


def masked_cells(cells: pa.Array) -> pa.Array:
    """A bare number is judged with its column: alone, an order's may pass for a phone's."""
    is_number = pc.utf8_is_digit(cells)
    masked = mask_column(pa.chunked_array([pc.if_else(is_number, None, cells)]))
    return pc.coalesce(masked.combine_chunks(), cells)


class ExtraScreen:
    """For columns that are packed in `extra` already."""

    def __init__(self, extras: pa.ChunkedArray, keep: Collection[str] = ()) -> None:
        filled, columns = extras.drop_null(), defaultdict(list)
        step = max(len(filled) // (10 * SAMPLE_ROWS), 1)
        for extra in filled.take(np.arange(0, len(filled), step)).to_pylist():
            for name, value in _unpacked(extra).items():
                columns[name].append(str(value))
        self._kept = set(map(key, keep))
        self.withheld = [
            name
            for name, values in columns.items()
            if key(name) not in self._kept and holds_personal_data([name], values)
        ]

    def apply(self, extras: pa.ChunkedArray) -> pa.ChunkedArray:
        return map_distinct(extras, self._screened, pa.string())

    def _screened(self, extra: str) -> str | None:
        cells = _unpacked(extra)
        screened = {
            name: value if key(name) in self._kept else _masked(value)
            for name, value in cells.items()
            if name not in self.withheld
            and (key(name) in self._kept or not _is_personal_name(name))
        }
        # Later steps parse `extra`, so a cell that was no JSON object must become one.
        if screened == cells and cells != {"extra": extra}:
            return extra
        return orjson.dumps(screened).decode() if screened else None


def _unpacked(extra: str) -> dict[str, object]:
    with suppress(orjson.JSONDecodeError):
        if isinstance(cells := orjson.loads(extra), dict):
            return cells
    return {"extra": extra}


def _masked(value: object) -> object:
    return mask(value) if isinstance(value, str) and not value.isdigit() else value


def _is_personal_name(column: str) -> bool:
    words = words_of(column)
    if key(column) in FIELD_NAMES["author"]:
        return True
    if words and words[-1] in _HARMLESS_ENDS:
        return False
    # A question such as "How did we address it?" is no heading.
    is_heading = len(words) <= 4 and not _PERSONAL_WORDS.isdisjoint(words)
    return is_heading or _PERSONAL_KEY.search(key(column)) is not None


def _is_header_of_a_person(cell: str) -> bool:
    ends = ("name", "email", "address", "number", "latitude", "longitude", "birth", "code")
    return cell.lower().endswith(ends) and _is_personal_name(cell)


def _share(values: Iterable[str], test: Callable[[str], object]) -> float:
    return float(np.mean([bool(test(value)) for value in values]))


def _is_contact(cell: str) -> bool:
    """An e-mail, network or street address, a position, or a phone, card or account number."""
    if mask(cell).count(MASK) > len(cell) / 3 or _POSITION.fullmatch(cell):
        return True
    if _PROFILE_OR_SSN.search(cell):
        return True
    with suppress(ValueError):
        # A version such as 4.2.0.1 is written as an address is, but starts lower.
        address = ipaddress.ip_address(next(iter(_NETWORK_ADDRESS.findall(cell)), cell))
        return address.version == 6 or address.packed[0] >= 10
    return len(cell) < 120 and _STREET.search(cell) is not None


def _is_name(cell: str) -> bool:
    if cell.isalpha() and len(cell) <= 4 and not cell.isascii():
        import rjieba

        return [tag[:2] for _, tag in rjieba.tag(cell)] == ["nr"]
    return _is_capitalised(cell) and _FULL_NAME.fullmatch(cell) is not None


def _is_capitalised(cell: str) -> bool:
    words = cell.split()
    is_plain = len(words) <= 4 and not any(map(str.isdigit, cell))
    return is_plain and all(word[0].isupper() for word in (words[0], words[-1]))
