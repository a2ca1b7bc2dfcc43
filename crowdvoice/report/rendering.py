"""The template engine, the filters that the pages share, and rows as the templates take them."""

from functools import lru_cache
from operator import itemgetter
from typing import Any
from urllib.parse import quote

import numpy as np
import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from crowdvoice.core.messages import listed
from crowdvoice.report.names import cut, readable
from crowdvoice.report.wording import Wording

# Fewer reviews than this are shown as they are. So few analysed ones get no percentages.
HANDFUL = 10
# Pages repeat the same dates, names and filters many thousands of times.
REMEMBERED = 50_000

Record = dict[Any, Any]
_DICT_ATTRIBUTES = frozenset(dir(dict))


class _RecordEnvironment(Environment):
    def getattr(self, obj: Any, attribute: str) -> Any:
        """Jinja would try a record's attributes first, and an exception costs more than a key."""
        if type(obj) is dict and attribute in obj and attribute not in _DICT_ATTRIBUTES:
            return obj[attribute]
        return super().getattr(obj, attribute)


def make_environment(wording: Wording) -> Environment:
    environment = _RecordEnvironment(
        loader=PackageLoader("crowdvoice.report"),
        autoescape=True,
        auto_reload=False,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        extensions=["jinja2.ext.i18n"],
    )
    # The extension adds this method. Ours for `_` is quicker, since it needs no context.
    environment.install_gettext_translations(wording.translations, newstyle=True)  # type: ignore[attr-defined]
    environment.globals |= {"HANDFUL": HANDFUL, "language": wording.language, "_": wording.filled}
    environment.filters |= {
        "column_title": wording.column_title,
        "counted": wording.counted,
        "cut": cut,
        "figure": _figure,
        "link": _link,
        "listed": listed,
        "number": "{:,}".format,
        "percent": _percent,
        "query": _query,
        "readable": readable,
        "span": lru_cache(REMEMBERED)(wording.span),
        "translated": wording.gettext,
        "value_name": lru_cache(REMEMBERED)(wording.value_name),
    }
    return environment


def _percent(share: float) -> str:
    return f"{share:.1%}" if 0 < share < 0.095 else f"{share:.0%}"


def _figure(size: float, like: float | None = None) -> str:
    """`like` is the figure whose decimal places it takes."""
    largest = like or size
    return f"{size:.{1 if largest >= 1 else 2 if largest >= 0.095 else 3}f}"


def _query(filters: dict[str, Any]) -> Markup:
    return Markup(_encoded(filters))


def _link(number: int, root: str, filters: dict[str, Any], kind: str = "", **more: Any) -> Markup:
    """A number that leads to the reviews that it counts. `root` and `kind` are a template's own."""
    address = f"{root}reviews.html#{_encoded(filters | more)}"
    return Markup(f'<a class="count {kind}" href="{address}">{number:,}</a>')


def _encoded(filters: dict[str, Any]) -> str:
    return "&amp;".join(map(_encoded_pair, filters, filters.values()))


@lru_cache(REMEMBERED, typed=True)
def _encoded_pair(name: str, value: object) -> str:
    """Percent-encoded, which leaves nothing to escape."""
    return f"{quote(name, safe='')}={quote(str(value), safe='')}"


def records(frame: pd.DataFrame) -> list[Record]:
    """With None for every kind of missing value."""
    names = list(frame.columns)
    columns = (np.where(x.isna(), np.array(None), x.to_numpy(object)) for _, x in frame.items())
    return [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]


def grouped(frame: pd.DataFrame, *by: str) -> dict[Any, list[Record]]:
    """Its records by the value of a column, or by the tuple of several."""
    groups: dict[Any, list[Record]] = {}
    for record in records(frame):
        groups.setdefault(itemgetter(*by)(record), []).append(record)
    return groups
