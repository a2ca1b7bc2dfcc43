"""What a parser finds on one page."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime


@dataclass(frozen=True)
class Review:
    """Its fields are columns of DRAFT_SCHEMA."""

    review_id: str
    source: str
    domain: str
    item_id: str | None
    item_name: str | None
    text: str
    title: str | None = None
    author: str | None = None
    rating: float | None = None
    rating_max: float | None = None
    recommended: bool | None = None
    grade: int | None = None
    posted_at: datetime | None = None
    verified: bool | None = None
    helpful_votes: int | None = None
    url: str | None = None
    extra: str | None = None


@dataclass(frozen=True)
class Item:
    """Its fields are the columns of ITEM_SCHEMA."""

    domain: str
    item_id: str
    name: str | None = None
    singer: str | None = None
    song: str | None = None
    grade: int | None = None


@dataclass(frozen=True)
class Listing:
    """The first of a run of pages: an item's reviews, or an index of further listings."""

    url: str
    item: Item | None = None


@dataclass(frozen=True)
class Page:
    reviews: list[Review] = field(default_factory=list)
    # Shown out of order and outside the paging, so they say nothing of how far a crawl has got.
    pinned: list[Review] = field(default_factory=list)
    items: list[Item] = field(default_factory=list)
    listings: list[Listing] = field(default_factory=list)
    next_url: str | None = None
    newest_first: bool = False
    # The length of the whole listing, as the site states it.
    total: int | None = None
    # The page says that more follow, whether or not it leads to them.
    has_more: bool = False
    note: str = ""


def as_extra(details: Mapping[str, object]) -> str | None:
    """The `extra` column for the details that a review has."""
    present = {key: value for key, value in details.items() if value not in (None, "")}
    return json.dumps(present, ensure_ascii=False) if present else None
