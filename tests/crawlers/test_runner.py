"""Later crawls: catching up, gaps, and processes that die."""

import signal
import subprocess
import sys
from threading import Event
from urllib.parse import parse_qsl, urlsplit

import pytest

from crowdvoice.crawlers import runner
from crowdvoice.crawlers.records import has_crawled, load_progress
from crowdvoice.crawlers.runner import crawl_sources
from crowdvoice.crawlers.writer import FLUSH_ROWS
from crowdvoice.store.journal import Store
from tests.crawlers import pages
from tests.crawlers.loopback import Reply, hang, once_each, stored_ids, stored_rows

pytestmark = pytest.mark.slow

SONG = "/comments/R_SO_4_77"
PATIENCE_SECONDS = 120


class Comments:
    """Comments 1 to `count`, newest first. `faults` maps an offset to what it answers once."""

    def __init__(self, count, page_size=10):
        self.count, self.page_size, self.faults = count, page_size, {}

    def __call__(self, handler):
        offset = int(dict(parse_qsl(urlsplit(handler.path).query)).get("offset", 0))
        numbers = range(self.count, 0, -1)[offset : offset + self.page_size]
        page = pages.netease_page(numbers, more=offset + self.page_size < self.count)
        self.faults.pop(offset, Reply(page))(handler)


def outcomes(workspace, *sources):
    records = crawl_sources(workspace, sources)
    return [(each.ending, each.pages, each.new_rows, each.known_rows) for each in records]


def test_a_later_crawl_stops_early_but_never_above_a_gap(workspace, serve_routes):
    comments = Comments(50)
    source = serve_routes({SONG: comments}).source("karaoke", SONG, preset="netease")
    assert outcomes(workspace, source) == [("finished", 5, 50, 0)]

    comments.count, comments.faults = 85, {20: Reply(status=404)}
    assert outcomes(workspace, source) == [("HTTP error", 2, 20, 0)]
    assert outcomes(workspace, source) == [("caught up", 5, 15, 35)]
    assert stored_ids(workspace) == once_each(range(1, 86))


def test_a_review_that_was_published_late_is_found_when_the_list_is_due_again(
    workspace, serve_routes
):
    comments = Comments(30)
    comments.faults = {20: Reply(pages.netease_page(range(9, 0, -1)))}
    source = serve_routes({SONG: comments}).source("karaoke", SONG, preset="netease")
    assert outcomes(workspace, source) == [("finished", 3, 29, 0)]
    [first] = load_progress(workspace, source, source.urls[0]).checkpoints.values()
    assert outcomes(workspace, source) == [("caught up", 1, 0, 10)]
    [second] = load_progress(workspace, source, source.urls[0]).checkpoints.values()
    assert second.read_in_full == first.read_in_full
    due = source.model_copy(update={"reread_days": 1e-9})
    assert outcomes(workspace, due) == [("finished", 3, 1, 29)]


def test_a_higher_page_limit_reads_what_a_lower_one_left(workspace, serve_routes):
    site = serve_routes({SONG: Comments(50)})
    short, long = (site.source("karaoke", SONG, preset="netease", max_pages=n) for n in (2, 9))
    assert outcomes(workspace, short) == [("page limit", 2, 20, 0)]
    assert has_crawled(workspace, short) and not has_crawled(workspace, long)
    assert outcomes(workspace, short) == [("caught up", 1, 0, 10)]
    assert outcomes(workspace, long) == [("finished", 5, 30, 20)]


def test_reviews_that_left_the_store_are_collected_again(workspace, serve_routes):
    site = serve_routes({"/other": pages.netease_page([99]), SONG: Comments(30)})
    source, other = (site.source("karaoke", path, preset="netease") for path in (SONG, "/other"))
    crawl_sources(workspace, [source, other, source])
    min(Store(workspace).parts().values()).unlink()
    assert not has_crawled(workspace, source)
    assert outcomes(workspace, source) == [("finished", 3, 30, 0)]


def test_an_edit_revises_a_review_and_a_sparser_page_erases_nothing(workspace, serve_routes):
    path = f"/dp/{pages.ASIN}"
    before = pages.amazon_product(
        pages.amazon_review("R1", "Good.")
        + pages.amazon_review("R2", "", title="")
        + pages.amazon_review("R3", "", title="Only a title")
    )
    after = before.replace("Good.", "Fell apart.").replace("productTitle", "gone")
    source = serve_routes({path: [before, after]}).source("amazon", path)
    first, second = crawl_sources(workspace, [source, source])
    assert (first.new_rows, first.empty_rows, second.new_rows) == (2, 1, 1)
    assert [(row["review_id"], row["text"]) for row in stored_rows(workspace)] == [
        ("R1", "Good."),
        ("R3", ""),
        ("R1", "Fell apart."),
    ]
    assert Store(workspace).items()["name"].to_pylist() == ["Tide Tables"]


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT], ids=["SIGKILL", "Ctrl-C"])
def test_a_stopped_crawl_run_again_has_every_review_once(workspace, serve_routes, stop):
    page_size = FLUSH_ROWS * 3 // 5
    comments = Comments(page_size * 5, page_size)
    reached, worker_gone = Event(), Event()

    def stall(handler):
        reached.set()
        hang(handler)
        worker_gone.set()

    comments.faults[page_size * 3] = stall
    source = serve_routes({SONG: comments}).source("karaoke", SONG, preset="netease")
    command = [sys.executable, "-P", "-m", "crowdvoice", "crawl", "karaoke", *source.urls]
    flags = ["--preset=netease", "--set=delay_seconds=0", "--set=timeout_seconds=9999"]
    with subprocess.Popen(
        [*command, *flags, "-w", workspace.root],
        stderr=subprocess.PIPE,
        # A test run in the background inherits an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as crawl:
        try:
            assert reached.wait(PATIENCE_SECONDS)
            while not Store(workspace).parts():
                assert crawl.poll() is None and not worker_gone.wait(0.01)
        finally:
            crawl.send_signal(stop)
        assert worker_gone.wait(PATIENCE_SECONDS)
        assert b"Traceback" not in crawl.stderr.read()
    kept = stored_ids(workspace).total()
    assert page_size * 2 <= kept <= page_size * 3
    assert not has_crawled(workspace, source)

    with workspace.lock():
        assert outcomes(workspace, source) == [("finished", 5, comments.count - kept, kept)]
    assert stored_ids(workspace) == once_each(range(1, comments.count + 1))


def test_a_dead_worker_fails_one_source_and_the_next_is_crawled(
    workspace, serve_routes, monkeypatch
):
    workers = []

    class RecordedPopen(subprocess.Popen):
        def __init__(self, *args, **kwargs):
            super().__init__(*args, **kwargs)
            workers.append(self)

    monkeypatch.setattr(runner.subprocess, "Popen", RecordedPopen)
    fatal = Comments(30)
    fatal.faults[10] = lambda handler: workers[0].kill()
    site = serve_routes({SONG: fatal, "/other": pages.netease_page([99])})
    sources = [site.source("karaoke", path, preset="netease") for path in (SONG, "/other")]
    assert outcomes(workspace, *sources) == [("crashed", 1, 10, 0), ("finished", 1, 1, 0)]
