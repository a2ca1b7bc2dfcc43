"""The template engine, with the filters that the pages share."""

from typing import Any
from urllib.parse import quote, urlencode

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from crowdvoice.core.wording import counted

# Fewer reviews than this are shown as they are, with no percentages or trends.
HANDFUL = 10


def make_environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("crowdvoice.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["HANDFUL"] = HANDFUL
    environment.filters |= {
        "counted": counted,
        "number": "{:,}".format,
        "percent": _percent,
        "query": _query,
        "span": _span,
        "cut": lambda text, length: text if len(text) <= length else text[:length].rstrip() + "…",
    }
    return environment


def _percent(share: float) -> str:
    return f"{share:.1%}" if 0 < share < 0.095 else f"{share:.0%}"


def _query(filters: dict[str, Any]) -> str:
    return urlencode(filters, quote_via=quote)


def _span(first: pd.Timestamp, last: pd.Timestamp, by_day: bool = False) -> str:
    """Months, unless `by_day` and the span is not made of whole ones."""
    is_whole = first.is_month_start and last.is_month_end
    layout = "%d %b %Y" if by_day and not is_whole else "%b %Y"
    return " to ".join(dict.fromkeys(day.strftime(layout).lstrip("0") for day in (first, last)))
