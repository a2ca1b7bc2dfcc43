"""What the runner asks of the crawling process, and what that process reports, as JSON lines."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field, TypeAdapter

from crowdvoice.core.sources import Source
from crowdvoice.crawlers.endings import Ending
from crowdvoice.crawlers.pages.page import Item, Review


class Job(BaseModel):
    """One start URL to crawl."""

    source: Source
    address: str
    # For each listing, ids of reviews below which every older one is already stored.
    checkpoints: dict[str, list[str]]


class PageRead(BaseModel):
    kind: Literal["page"] = "page"
    reviews: list[Review]
    items: list[Item]


class ListingEnded(BaseModel):
    kind: Literal["listing"] = "listing"
    listing: str
    ending: Ending
    detail: str
    checkpoint: list[str] | None


class JobEnded(BaseModel):
    kind: Literal["job"] = "job"


Event = PageRead | ListingEnded | JobEnded

JOBS = TypeAdapter(list[Job])
EVENT: TypeAdapter[Event] = TypeAdapter(Annotated[Event, Field(discriminator="kind")])
