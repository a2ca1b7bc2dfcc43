"""Users' names and words as a page shows them: readable, short, and still apart."""

import html
import re
from collections import Counter, defaultdict
from collections.abc import Collection
from os.path import commonprefix

NAME_LENGTH, TAIL_LENGTH = 40, 24
# Exports escape a text once or twice, and some write its line ends as tags.
REFERENCE = re.compile(r"&(?:amp;)*(#\d{1,7}|#x[\da-f]{1,6}|[a-z][a-z\d]{1,30});", re.IGNORECASE)
LINE_BREAK = re.compile(r"<br ?/?>", re.IGNORECASE)


def readable(text: str) -> str:
    """With its character references as characters. assets/search.js does the same."""
    return REFERENCE.sub(lambda found: html.unescape(f"&{found[1]};"), LINE_BREAK.sub("\n", text))


def cut(text: str, length: int) -> str:
    """At the end of a word, if one is near."""
    if len(text) <= length:
        return text
    end = text.rfind(" ", length - min(length // 3, 20), length + 1)
    return text[: end if end > 0 else length].rstrip(" ,.-–:;") + "…"


def short_names(names: Collection[str], length: int = NAME_LENGTH) -> dict[str, str]:
    """For each name a short form that no other has. Those that start alike lose their middles."""
    alike = defaultdict(list)
    for name in dict.fromkeys(names):
        alike[cut(name, length)].append(name)
    shown = {}
    for own in alike.values():
        if len(own) == 1:
            shown[own[0]] = cut(own[0], length)
            continue
        shared = commonprefix(own)  # noqa: RUF071, as these are no paths
        at = max(shared.rfind(" ") + 1, len(shared) - TAIL_LENGTH // 2, 1)
        tails = short_names([name[at:] for name in own], TAIL_LENGTH)
        shown |= {name: f"{cut(name, length // 2)} {tails[name[at:]]}" for name in own}
    is_distinct = max(Counter(shown.values()).values(), default=1) == 1
    return shown if is_distinct else short_names(names, 2 * length)
