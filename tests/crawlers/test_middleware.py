"""Waits between requests, on a clock that moves only when the middleware sleeps."""

import asyncio
import json
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scrapy import Request
from scrapy.http import Response

from crowdvoice.config.sources import Source
from crowdvoice.crawlers import middleware, site_state
from crowdvoice.crawlers.messages import Job
from crowdvoice.crawlers.middleware import BackOff, Throttle, retry_after_seconds
from crowdvoice.crawlers.settings import PROJECT_SETTINGS
from crowdvoice.crawlers.spiders.skytrax import SkytraxSpider

URL = "http://127.0.0.1/never-requested"
OK, BUSY = (200, {}), (503, {})


@pytest.fixture
def waits_before(monkeypatch):
    """Gives the wait before each of a run of requests, which get these statuses and headers."""
    waits = []

    async def sleep(seconds):
        waits.append(seconds)

    monkeypatch.setattr(middleware, "asyncio", SimpleNamespace(sleep=sleep))
    for module in (middleware, site_state):
        monkeypatch.setattr(module, "monotonic", lambda: sum(waits))

    def run(answers, crawl_delay=0, **settings):
        source = Source(spider="skytrax", urls=[URL], **settings)
        job = Job(source=source, address=URL, checkpoints={})
        crawler = SimpleNamespace(
            spider=SkytraxSpider(job, site_state.SiteState(crawl_delay=crawl_delay))
        )
        throttle, back_off, request = Throttle(crawler), BackOff(crawler), Request(URL)
        for status, headers in answers:
            asyncio.run(throttle.process_request(request))
            response = throttle.process_response(request, Response(URL, status, headers))
            outcome = back_off.process_response(request, response)
            request = outcome if isinstance(outcome, Request) else Request(URL)
        return waits

    return run


def test_requests_are_two_seconds_apart_by_default(waits_before):
    assert waits_before([OK, OK, OK]) == [0, 2, 2]


def test_a_longer_crawl_delay_wins(waits_before):
    assert waits_before([OK, OK], crawl_delay=7) == [0, 7]


def test_the_wait_doubles_up_to_the_limit_and_resets_after_success(waits_before):
    answers = [BUSY] * 4 + [OK, BUSY, OK]
    settings = {"delay_seconds": 1, "retries": 4, "max_wait_seconds": 9}
    assert waits_before(answers, **settings) == [0, 2, 4, 8, 9, 1, 2]


def test_retry_after_is_honoured_and_announced(waits_before, capsys):
    assert waits_before([(429, {"Retry-After": "120"}), OK]) == [0, 120]
    assert json.loads(capsys.readouterr().out) == {"kind": "wait", "seconds": 120}


def test_retry_after_may_be_a_date():
    day = timedelta(days=1)
    tomorrow, yesterday = (format_datetime(datetime.now(UTC) + d, True) for d in (day, -day))
    assert round(retry_after_seconds(tomorrow.encode()) / 3600) == 24
    assert retry_after_seconds(yesterday.encode()) == 0


@given(st.binary() | st.from_regex(rb"\w{3}, \d+ Jan \d+ \d+:\d+ [-+]\d+", fullmatch=True))
def test_any_retry_after_gives_a_wait(header):
    assert retry_after_seconds(header) >= 0


def test_certificates_are_checked_and_no_console_listens():
    assert PROJECT_SETTINGS["DOWNLOAD_VERIFY_CERTIFICATES"] is True
    assert PROJECT_SETTINGS["TELNETCONSOLE_ENABLED"] is False
    assert PROJECT_SETTINGS["REMOTE_CONTROL_ENABLED"] is False


def test_a_request_that_scrapy_dropped_fails_the_crawl(capsys):
    job = Job(source=Source(spider="skytrax", urls=[URL]), address=URL, checkpoints={})
    spider = SkytraxSpider(job, site_state.SiteState())

    async def start():
        return [request.url async for request in spider.start()]

    assert asyncio.run(start()) == [URL]
    spider.closed("finished")
    assert json.loads(capsys.readouterr().out)["ending"] == "crashed"
