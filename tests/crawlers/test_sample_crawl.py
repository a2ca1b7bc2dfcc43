"""The bundled sample, collected by the three spiders."""

import json
import subprocess
import sys
from types import SimpleNamespace

import pytest

from crowdvoice.core.workspace import Workspace
from crowdvoice.crawlers.records import has_crawled
from crowdvoice.crawlers.runner import crawl_sources
from crowdvoice.sample.server import SampleSite
from crowdvoice.sample.sources import SAMPLE_SOURCES
from crowdvoice.store.journal import Store
from tests.crawlers.loopback import stored_rows
from tests.support import contents

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("sample_crawl")]
SAMPLE = SampleSite.bundled()


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("sample"))
    records = crawl_sources(workspace, SAMPLE_SOURCES)
    return SimpleNamespace(workspace=workspace, records=records, rows=stored_rows(workspace))


def as_written(row):
    extra = json.loads(row["extra"] or "{}")
    return {
        **row,
        "id": row["review_id"],
        "date": row["posted_at"].date().isoformat(),
        "likes": row["helpful_votes"],
        "country": extra.get("country"),
        "cabin": extra.get("seat_type"),
        "traveller": extra.get("type_of_traveller"),
    }


@pytest.mark.parametrize(
    ("domain", "written", "count"),
    [
        ("airline", SAMPLE.airlines, 138),
        ("books", SAMPLE.books, 126),
        ("karaoke", SAMPLE.comments, 93),
    ],
)
def test_every_row_arrives_exactly(crawled, domain, written, count):
    stored = [as_written(row) for row in crawled.rows if row["domain"] == domain]
    assert len(stored) == len(written) == count
    # The store holds these two only as a pseudonym and a label.
    fields = written[0].keys() - {"author", "recommended"}
    assert {row["id"]: {name: row[name] for name in fields} for row in stored} == {
        row["id"]: {name: row[name] for name in fields} for row in written
    }
    author_of = {row["id"]: row["author"] for row in written}
    pairs = {(author_of[row["id"]], row["author_id"]) for row in stored}
    assert len(pairs) == len({pseudonym for _, pseudonym in pairs}) == len(set(author_of.values()))


def test_every_work_arrives_even_without_comments(crawled):
    items = Store(crawled.workspace).items().to_pylist()
    works = [item for item in items if item["domain"] == "karaoke"]
    assert [{name: work[name] for name in SAMPLE.works[0]} for work in works] == SAMPLE.works
    grades = {work["item_id"]: work["grade"] for work in works}
    comments = [row for row in crawled.rows if row["domain"] == "karaoke"]
    assert all(row["grade"] == grades[row["item_id"]] for row in comments)


def test_each_address_finishes_as_one_part(crawled):
    assert {record.ending for record in crawled.records} == {"finished"}
    assert len(Store(crawled.workspace).parts()) == len(crawled.records)
    assert all(has_crawled(crawled.workspace, source) for source in SAMPLE_SOURCES)


def test_a_second_crawl_catches_up_and_writes_nothing(crawled):
    before = contents(crawled.workspace.journal)
    again = crawl_sources(crawled.workspace, SAMPLE_SOURCES)
    assert contents(crawled.workspace.journal) == before
    assert {each.spider for each in again if each.ending == "caught up"} == {
        "amazon",
        "skytrax",
        "karaoke",
    }
    assert sum(each.pages for each in again) < sum(each.pages for each in crawled.records) / 2


def test_another_workspace_gets_the_same_rows_whatever_the_proxy(
    crawled, workspace, serve_routes, monkeypatch
):
    proxy = serve_routes({})
    monkeypatch.setenv("http_proxy", proxy.origin)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    crawl_sources(workspace, SAMPLE_SOURCES)
    own = dict.fromkeys(["author_id", "collected_at"])
    assert [row | own for row in stored_rows(workspace)] == [row | own for row in crawled.rows]
    assert not any(b"127.0.0.1" in content for content in contents(workspace.local).values())
    assert proxy.paths == []


@pytest.mark.parametrize(
    "target",
    [
        "/",
        "/airlines.jsonl",
        "/dp/B0SAMPLE99",
        "/airline-reviews/zestwing/page/99/",
        "/api/works/work-99/comments",
    ],
)
def test_the_site_serves_nothing_else(target):
    assert SAMPLE.get(target) is None


def test_the_runner_and_saved_pages_do_not_load_scrapy():
    code = "import sys; from crowdvoice.crawlers import runner, saved_pages; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-P", "-c", code], text=True).split()
    assert "scrapy" not in loaded
