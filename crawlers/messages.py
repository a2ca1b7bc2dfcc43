"""What the runner asks of the crawling process, and what that process reports, as JSON lines."""

import sys
from datetime import UTC, datetime
from typing import Annotated, Literal

from pydantic import BaseModel, Field, TypeAdapter

from crowdvoice.config.sources import Source
from crowdvoice.crawlers.endings import Ending
from crowdvoice.crawlers.parsers.page import Item, Review


class Checkpoint(BaseModel):
    """The newest reviews of a listing that was read from its top with no gap."""

    review_ids: list[str]
    # The page limit that ended the reading, if one did. A higher limit must read on past it.
    cut_at: int | None = None
    # When the list was last read without catching up.
    read_in_full: datetime = Field(default_factory=lambda: datetime.now(UTC))


class Job(BaseModel):
    """One start URL to crawl."""

    source: Source
    address: str
    checkpoints: dict[str, Checkpoint]


class PageRead(BaseModel):
    kind: Literal["page"] = "page"
    reviews: list[Review]
    items: list[Item]


class ListingEnded(BaseModel):
    kind: Literal["listing"] = "listing"
    listing: str
    ending: Ending
    detail: str
    checkpoint: Checkpoint | None = None


class LongWait(BaseModel):
    kind: Literal["wait"] = "wait"
    seconds: float


class JobEnded(BaseModel):
    kind: Literal["job"] = "job"


Event = PageRead | ListingEnded | LongWait | JobEnded

JOBS = TypeAdapter(list[Job])
EVENT: TypeAdapter[Event] = TypeAdapter(Annotated[Event, Field(discriminator="kind")])


def send_to_runner(event: Event) -> None:
    sys.stdout.buffer.write(EVENT.dump_json(event) + b"\n")
    sys.stdout.buffer.flush()
