"""The template engine, the filters that the pages share, and rows as the templates take them."""

from operator import itemgetter
from typing import Any
from urllib.parse import quote, urlencode

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from jinja2.filters import do_mark_safe

from crowdvoice.core.messages import counted, listed
from crowdvoice.report.analysed import describe_reasons

# Fewer reviews than this are shown as they are. So few analysed ones get no percentages.
HANDFUL = 10

Record = dict[Any, Any]


def make_environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("crowdvoice.report"),
        autoescape=True,
        auto_reload=False,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["HANDFUL"] = HANDFUL
    environment.filters |= {
        "counted": counted,
        "listed": listed,
        "link": _link,
        "number": "{:,}".format,
        "percent": _percent,
        "points_of": _points_of,
        "query": _query,
        "reasons": describe_reasons,
        "span": _span,
        "cut": lambda text, length: text if len(text) <= length else text[:length].rstrip() + "…",
    }
    return environment


def _percent(share: float) -> str:
    return f"{share:.1%}" if 0 < share < 0.095 else f"{share:.0%}"


def _points_of(cost: float, scale: float | None, with_unit: bool = True) -> str:
    """A cost in the ratings' own unit. With no scale, there are only labels."""
    size = cost if scale else 100 * cost
    unit = "stars" if scale == 5 else "points" if scale else "percentage points"
    figure = f"{size:.{1 if size >= 1 else 2 if size >= 0.0095 else 3}f}"
    return f"{figure} {unit}" if with_unit else figure


def _query(filters: dict[str, Any]) -> str:
    return do_mark_safe(_joined(filters))


def _link(number: int, root: str, filters: dict[str, Any], kind: str = "", **more: Any) -> str:
    """A number that leads to the reviews that it counts. `root` and `kind` are a template's own."""
    address = f"{root}reviews.html#{_joined(filters | more)}"
    return do_mark_safe(f'<a class="count {kind}" href="{address}">{number:,}</a>')


def _joined(filters: dict[str, Any]) -> str:
    """Percent-encoded, which leaves nothing to escape."""
    return urlencode(filters, quote_via=quote).replace("&", "&amp;")


def _span(first: pd.Timestamp, last: pd.Timestamp, by_day: bool = False) -> str:
    """Months, unless `by_day` and the span is not made of whole ones."""
    is_whole = first.is_month_start and last.is_month_end
    layout = "%d %b %Y" if by_day and not is_whole else "%b %Y"
    return " to ".join(dict.fromkeys(day.strftime(layout).lstrip("0") for day in (first, last)))


def records(frame: pd.DataFrame) -> list[Record]:
    """With None for every kind of missing value."""
    names = list(frame.columns)
    columns = (frame[name].astype(object).where(frame[name].notna(), None) for name in names)
    return [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]


def grouped(frame: pd.DataFrame, *by: str) -> dict[Any, list[Record]]:
    """Its records by the value of a column, or by the tuple of several."""
    groups: dict[Any, list[Record]] = {}
    for record in records(frame):
        groups.setdefault(itemgetter(*by)(record), []).append(record)
    return groups
