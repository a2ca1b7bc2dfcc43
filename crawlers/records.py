"""What each crawl got and why it ended, and where the next one may stop."""

from datetime import datetime
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from crowdvoice.config.sources import Source
from crowdvoice.core.files import read_json, write_json
from crowdvoice.core.hashing import hash_values
from crowdvoice.core.messages import counted
from crowdvoice.core.workspace import Workspace
from crowdvoice.crawlers.endings import Ending
from crowdvoice.crawlers.messages import Checkpoint
from crowdvoice.store.journal import Store, part_stamp

# These decide which rows a URL gives. The others only decide how many are read, and how fast.
ROW_SETTINGS = {"spider", "domain", "storefront", "preset", "api", "work"}


class CrawlRecord(BaseModel):
    """One crawl from one start URL."""

    model_config = ConfigDict(frozen=True)

    spider: str
    url: str
    pages: int
    new_rows: int
    """Reviews stored: those not seen before, and those edited since."""
    known_rows: int
    empty_rows: int = 0
    """Ratings without any text, which are not stored."""
    ending: Ending
    detail: str = ""
    time: datetime
    quiet_since: datetime | None = None
    """When this URL last gave something new, or was first crawled."""

    @property
    def failed(self) -> bool:
        return self.ending.failed

    def describe(self) -> str:
        pages = counted(self.pages, "page")
        empty = f", {self.empty_rows:,} without text" if self.empty_rows else ""
        counts = f"{pages}, {self.new_rows:,} new, {self.known_rows:,} known{empty}"
        ending = f"FAILED, {self.ending}" if self.failed else self.ending
        detail = f" ({self.detail})" if self.detail else ""
        return f"{self.spider} {self.url}: {counts}; {ending}{detail}"


class Progress(BaseModel):
    """How far one URL has been crawled with one set of ROW_SETTINGS."""

    checkpoints: dict[str, Checkpoint] = {}
    # The highest page limit under which a crawl has ended without failure.
    succeeded_max_pages: int = 0
    # The store as it then was. Once any of its parts is gone, the progress no longer holds.
    newest_part: str = ""
    part_count: int = 0


def last_crawls(workspace: Workspace) -> list[CrawlRecord]:
    """The latest record of each start URL, oldest first."""
    paths = (workspace.local / "crawls").glob("*.json")
    records = [CrawlRecord.model_validate(read_json(path)) for path in paths]
    return sorted(records, key=lambda record: record.time)


def has_crawled(workspace: Workspace, source: Source) -> bool:
    """Whether each of the source's URLs has been crawled without failure, with these settings."""
    return all(
        load_progress(workspace, source, url).succeeded_max_pages >= source.max_pages
        for url in source.urls
    )


def find_record(workspace: Workspace, source: Source, url: str) -> CrawlRecord | None:
    path = _record_path(workspace, source, url)
    return CrawlRecord.model_validate(read_json(path)) if path.exists() else None


def save_record(workspace: Workspace, source: Source, record: CrawlRecord) -> CrawlRecord:
    """Returns it as saved, with its `quiet_since`."""
    last = find_record(workspace, source, record.url)
    since = (last.quiet_since or last.time) if last and not record.new_rows else record.time
    saved = record.model_copy(update={"quiet_since": since})
    write_json(_record_path(workspace, source, record.url), saved.model_dump(mode="json"))
    return saved


def clear_progress(workspace: Workspace) -> None:
    """The next crawl reads every list to its end again."""
    for path in (workspace.local / "checkpoints").glob("*.json"):
        path.unlink()


def load_progress(workspace: Workspace, source: Source, url: str) -> Progress:
    path = _progress_path(workspace, source, url)
    progress = Progress.model_validate(read_json(path)) if path.exists() else Progress()
    remaining = sum(part_stamp(name) <= progress.newest_part for name in Store(workspace).parts())
    return progress if remaining >= progress.part_count else Progress()


def save_progress(workspace: Workspace, source: Source, url: str, progress: Progress) -> None:
    """Call only once the rows that `progress` vouches for are in the store."""
    parts = Store(workspace).parts()
    store = {"newest_part": max(parts, default=""), "part_count": len(parts)}
    write_json(_progress_path(workspace, source, url), progress.model_dump(mode="json") | store)


def _record_path(workspace: Workspace, source: Source, url: str) -> Path:
    return workspace.local / "crawls" / f"{hash_values(source.address(url))}.json"


def _progress_path(workspace: Workspace, source: Source, url: str) -> Path:
    settings = source.model_dump_json(include=ROW_SETTINGS)
    return workspace.local / "checkpoints" / f"{hash_values(url, settings)}.json"
