"""Finds where an opinion could end, in any language, in many texts at once.

The texts are laid end to end. A table says what each character is, which settles most cuts. The
pattern is slow, so it is tried only at the few places where it may match.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from crowdvoice.core.ragged import changes, edges_of, ranges
from crowdvoice.core.text import MARKUP
from crowdvoice.models.nlp.hashed_words import EMOJI, UNSPACED
from crowdvoice.models.state import Array

MAX_CHARACTERS = 200
ENTITY = r"&#?\w{2,8};"
# An opinion leaves out one of these at its start. The others are other words in some language.
LINKS = "and|but|y|pero|et|und|aber|maar|ale|и|но"
# Portuguese "mas" is none, since Spanish is often typed with "mas" for "más".
_OTHER_LINKS = (
    "although|even though|though|however|whereas|except|aunque|mais|però|porém|doch|ama|men|а"
)
UNSPACED_LINKS = "但是|不过|可是|而且"

# A sentence may start after a stop. The last three cut only if they are not between two digits.
_STOPS, _PAUSES, _IN_NUMBERS = "!?。！？…؟।\n.", ";，；：、،（）()—～~•|,:", ".,:"
_EMOTICON = re.compile(r"(?<!\w)[:;]-?[()]+")
# For text in lower case. Nothing is cut inside what is `whole`.
_PATTERN = re.compile(
    rf"[^\S\n](?:[-–+]+(?=\s)|(?=(?:{LINKS}|{_OTHER_LINKS})\s)(?!(?:(?<=even )|(?<= as ))though))"
    rf"|(?P<whole>{ENTITY}|{_EMOTICON.pattern})|(?P<stop>{MARKUP.pattern})"
    rf"|(?<=[{UNSPACED}])(?:[^\S\n](?=[{UNSPACED}])|(?={UNSPACED_LINKS}))"
    rf"|(?<=[{EMOJI}\ufe0f])[^\S\n](?=\w)"
)
# No match runs through this, not even a tag's.
_BETWEEN_TEXTS = "\0<\0"
# What a character can be, as bits. A match of the pattern may start with an opener.
_SPACE, _DIGIT, _SAYS_SOMETHING, _STOP, _PAUSE, _IN_NUMBER, _OPENER, _DASH = (
    np.uint8(1 << bit) for bit in range(8)
)


def cut(texts: Sequence[str]) -> tuple[Array, Array, Array, Array]:
    """Each piece's text's number, its start and end there, and whether it may open a sentence."""
    # Of all letters, only İ grows in lower case.
    line = _BETWEEN_TEXTS.join(["", *(x.replace("İ", "i").lower() for x in texts), ""])
    codes = np.frombuffer(line.encode("utf-32-le", "surrogatepass"), np.uint32)
    kinds = _kinds_below(2 ** int(codes.max()).bit_length()).take(codes)
    gaps = edges_of([len(each) + len(_BETWEEN_TEXTS) for each in texts])
    offsets = gaps + len(_BETWEEN_TEXTS)

    matches = _matches(line, _candidates(codes, kinds))
    cuts = np.r_[np.c_[gaps, offsets, np.ones_like(gaps)], _cuts(kinds, matches)]
    # A cut of no length comes before one that starts at the same place.
    cuts = cuts[(cuts[:, 0] + cuts[:, 1]).argsort(kind="stable")]
    start, end = _shortened(line, cuts[:-1, 1], cuts[1:, 0])
    start, end = _saying_something(line, kinds, *_trimmed(kinds, start, end))

    opens = changes(cuts[cuts[:, 2] > 0, 1].searchsorted(start, "right"))
    text = offsets.searchsorted(start, "right") - 1
    return text, start - offsets[text], end - offsets[text], opens


@cache
def _kinds_below(size: int) -> Array:
    """By code point."""
    letters = np.arange(size, dtype=np.uint32).view("U1")
    kinds = (
        _SPACE * np.strings.isspace(letters)
        | _DIGIT * np.strings.isdecimal(letters)
        | _SAYS_SOMETHING * np.strings.isalnum(letters)
    )
    for first, last in re.findall("(.)(?:-(.))?", EMOJI):
        kinds[ord(first) : ord(last or first) + 1] |= _SAYS_SOMETHING
    openers = "&<:;" + "".join(each[0] for each in UNSPACED_LINKS.split("|"))
    listed = _STOPS, _PAUSES, _IN_NUMBERS, openers, "-–+"
    for kind, members in zip((_STOP, _PAUSE, _IN_NUMBER, _OPENER, _DASH), listed, strict=True):
        kinds[[ord(each) for each in members if ord(each) < size]] |= kind
    return kinds


def _candidates(codes: Array, kinds: Array) -> Array:
    """Every place where the pattern may match."""
    spaces, openers = (np.flatnonzero(kinds & each > 0) for each in (_SPACE, _OPENER))
    # Not those between the texts.
    openers = openers[codes[openers + 1] > 0]
    before, after = codes[spaces - 1], spaces + 1
    may_cut = (before > 127) | (kinds[after] & _DASH > 0)
    may_cut[:-1] |= _link_outlines()[_outline(codes[after[:-1]], before[1:], np.diff(spaces) - 1)]
    # An address is found by its colon.
    colons = openers[codes[openers + 1] == ord("/")]
    addresses = (colons[:, None] - [len("http"), len("https")]).clip(min=0).ravel()
    return np.sort(np.concatenate([spaces[may_cut], openers, addresses]))


def _outline(first: Array, last: Array, size: Array) -> Array:
    """A cheap hash of a word, from its first and last letters and its size."""
    outline: Array = (first + 37 * last + 1409 * size) & 0xFFFF
    return outline


@cache
def _link_outlines() -> Array:
    """For each outline, whether a link's first word has it."""
    words = [each.split()[0] for each in f"{LINKS}|{_OTHER_LINKS}".split("|")]
    found = np.zeros(0x10000, bool)
    found[_outline(*np.array([(ord(x[0]), ord(x[-1]), len(x)) for x in words]).T)] = True
    return found


def _matches(line: str, candidates: Array) -> Array:
    """Each one's start and end, and whether it is a stop and whether it is whole."""
    found: list[int] = []
    end = 0
    for at in candidates.tolist():
        if at >= end and (match := _PATTERN.match(line, at)):
            end, kind = match.end(), match.lastgroup
            found += at, end, kind == "stop", kind == "whole"
    return np.array(found, int).reshape(-1, 4)


def _cuts(kinds: Array, matches: Array) -> Array:
    """Each one's start and end, and whether it is a stop. A mark inside a match is no cut."""
    is_mark = kinds & (_STOP | _PAUSE) > 0
    is_mark[ranges(matches[:, 0], matches[:, 1])] = False
    at = np.flatnonzero(is_mark)
    at = at[(kinds[at] & _IN_NUMBER == 0) | (kinds[at - 1] & kinds[at + 1] & _DIGIT == 0)]
    cuts: Array = np.r_[np.c_[at, at + 1, kinds[at] & _STOP > 0], matches[matches[:, 3] == 0, :3]]
    return cuts


def _shortened(line: str, start: Array, end: Array) -> tuple[Array, Array]:
    """A stretch that is too long becomes several."""
    long = np.flatnonzero(end - start > MAX_CHARACTERS).tolist()
    found = [(at, each) for at in long for each in _breaks(line, start[at], end[at])]
    owners, breaks = np.array(found, int).reshape(-1, 2).T
    return np.insert(start, owners + 1, breaks), np.insert(end, owners, breaks)


def _breaks(line: str, start: int, end: int) -> Iterator[int]:
    while (stop := start + MAX_CHARACTERS) < end:
        start = max(line.rfind(" ", start + MAX_CHARACTERS // 2, stop), 0) or stop
        yield start


def _trimmed(kinds: Array, start: Array, end: Array) -> tuple[Array, Array]:
    """Without the space around them, and without the blank ones."""
    start, last = start.copy(), end - 1
    for edge, step in ((start, 1), (last, -1)):
        at = np.arange(len(edge))
        while len(at := at[(start[at] <= last[at]) & (kinds[edge[at]] & _SPACE > 0)]):
            edge[at] += step
    return start[start <= last], last[start <= last] + 1


def _saying_something(line: str, kinds: Array, start: Array, end: Array) -> tuple[Array, Array]:
    """Those with a letter, a digit, an emoji or an emoticon."""
    says = np.bitwise_or.reduceat(kinds, np.c_[start, end].ravel())[::2] & _SAYS_SOMETHING > 0
    others = zip(start[~says].tolist(), end[~says].tolist(), strict=True)
    says[~says] = [bool(_EMOTICON.search(line[first:last])) for first, last in others]
    return start[says], end[says]
