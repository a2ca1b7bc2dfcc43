"""What goes wrong with a feed in operation, and the commands that settle it."""

import re

import pandas as pd
import pytest

import crowdvoice
from crowdvoice.crawlers.runner import crawl_sources
from crowdvoice.store.journal import Store
from crowdvoice.tasks.validation.verdicts import Verdicts
from tests.crawlers.loopback import Reply, fake_site, stored_rows
from tests.crawlers.pages import netease_page
from tests.support import (
    CHINESE,
    add,
    configure,
    holders_of,
    make_reviews,
    published,
    run_digest,
    run_stages,
)

pytestmark = pytest.mark.usefixtures("no_pages")

SHIFTS = {
    "language_steady": lambda rows: rows.assign(text=make_reviews(words=CHINESE)["text"]),
    "length_steady": lambda rows: rows.assign(text=rows["text"].str[:24]),
    "ratings_steady": lambda rows: rows.assign(rating=1),
}


def usual(seed, **shape):
    return make_reviews(seed=seed, **shape).assign(rating=lambda rows: rows["rating"].clip(4))


def failed_checks(workspace, *batches):
    """Those of each batch given."""
    for batch in batches:
        add(workspace, batch)
    run_stages(workspace, until="check")
    verdicts = Verdicts.load(workspace).batches[-len(batches) :]
    return [[check.name for check in batch.checks if not check.passed] for batch in verdicts]


@pytest.fixture
def fed(workspace):
    add(workspace, usual(0))
    return workspace


def undated(seed, **shape):
    return usual(seed, **shape).drop(columns="date")


def alerts(workspace):
    return [alert.check for batch in Verdicts.load(workspace).batches for alert in batch.alerts]


def test_a_lost_field_is_quarantined_and_the_next_good_batch_is_not(fed):
    assert failed_checks(fed, undated(1), usual(2, items=1)) == [["fields_filled"], []]


@pytest.mark.parametrize("check", SHIFTS)
def test_a_shift_in_a_feed_is_an_alert_and_holds_nothing_back(fed, check):
    assert failed_checks(fed, SHIFTS[check](usual(1)), usual(2, items=1)) == [[], []]
    assert alerts(fed) == [check]


@pytest.mark.usefixtures("pages")
def test_a_recall_is_published_and_its_item_is_named(workspace):
    configure(workspace)
    add(workspace, usual(0, items=3, each=30))
    later = usual(1, items=3, each=30)
    add(workspace, later.assign(rating=later["rating"].mask(later["item_id"] == "item1", 1)))
    run_digest(workspace)
    reviews = published(workspace, "reviews")
    assert (len(reviews), (reviews["rating"] == 1).sum()) == (180, 30)
    status = crowdvoice.status(workspace.root)
    [shift] = [each["text"] for each in status["problems"] if each["kind"] == "shift"]
    assert re.match(r"New reviews of item1 .* the mean rating is 20% of its scale", shift)
    assert status["healthy"]
    assert shift in workspace.report.with_name("health.html").read_text()


def test_an_outage_in_which_most_people_write_the_same_words_is_published(fed):
    rows = usual(1)
    rows.loc[:29, ["text", "rating"]] = "Does not work", 1
    assert failed_checks(fed, rows, usual(2).assign(author="Amazon Customer")) == [[], []]


def test_an_export_in_which_most_people_only_left_stars_passes(workspace):
    stars = usual(1, each=12).assign(text="")
    assert failed_checks(workspace, pd.concat([usual(0), stars])) == [[]]


def test_another_source_domain_or_item_may_be_unlike_the_rest(fed):
    chinese = make_reviews(seed=1, words=CHINESE).assign(rating=1)
    book = chinese.assign(item_id="a new book", review_id="book " + chinese["review_id"])
    more_of_it = book.assign(review_id="more " + book["review_id"])
    others = chinese.assign(source="elsewhere"), chinese.assign(domain="toys", date=None)
    assert failed_checks(fed, *others, book, more_of_it) == [[]] * 4
    assert alerts(fed) == []


def test_a_change_that_trickles_in_is_caught_once_there_are_enough_rows(fed):
    days = [undated(seed, items=2) for seed in range(1, 5)]
    assert failed_checks(fed, *days) == [[], [], ["fields_filled"], ["fields_filled"]]


def test_a_tighter_limit_takes_no_accepted_batch_away(fed):
    assert failed_checks(fed, pd.concat([usual(1, items=4), undated(2, items=4)])) == [[]]
    configure(fed, checks={"max_field_loss": 0.1})
    assert failed_checks(fed, pd.concat([usual(3, items=4), undated(4, items=4)])) == [
        ["fields_filled"]
    ]
    assert [batch.passed for batch in Verdicts.load(fed).batches] == [True, True, False]


def test_a_released_batch_comes_in_and_so_do_its_like_and_the_usual(fed):
    failed_checks(fed, undated(1))
    [entry] = crowdvoice.list_quarantine(fed.root)
    assert (entry.rows, entry.origin) == (48, "reviews")
    assert "posted_at is filled in 0% of rows" in entry.reason
    assert crowdvoice.show_quarantined(entry.id[:12], fed.root)[1]["posted_at"].isna().sum() == 48

    crowdvoice.release_quarantined(entry.id, fed.root)
    assert crowdvoice.list_quarantine(fed.root) == []
    assert failed_checks(fed, undated(2), usual(3)) == [[], []]
    run_stages(fed, until="prepare")
    assert crowdvoice.status(fed.root)["rows"]["prepared"] == 4 * 48

    crowdvoice.drop_quarantined(entry.id, fed.root)
    run_stages(fed, until="prepare")
    assert crowdvoice.status(fed.root)["rows"]["prepared"] == 3 * 48


def test_a_dropped_batch_leaves_the_store_and_stays_out_of_an_older_copy(fed):
    spam = usual(1).assign(text="Buy followers now")
    failed_checks(fed, spam)
    part = list(Store(fed).parts().values())[-1]
    older_copy = part.read_bytes()
    crowdvoice.drop_quarantined(part.stem, fed.root)
    assert holders_of("Buy followers", fed.root) == []

    (fed.raw / "reviews" / part.name).write_bytes(older_copy)
    run_stages(fed, until="prepare")
    rows = crowdvoice.status(fed.root)["rows"]
    assert (rows["stored"], rows["prepared"], rows["unchecked"]) == (48, 48, 0)
    assert holders_of("Buy followers", fed.root) == []


def test_a_crawled_batch_that_is_dropped_with_recrawl_is_read_to_its_end_again(fed):
    song = "/comments/R_SO_4_77"
    pages = [netease_page([12], more=True), netease_page(range(11, 0, -1))]
    broken = [re.sub('"content": "[^"]*"', '"content": "Sign in"', each) for each in pages]
    answers = iter(broken + pages)
    with fake_site({song: lambda handler: Reply(next(answers))(handler)}) as site:
        source = site.source("karaoke", song, preset="netease")
        crawl_sources(fed, [source])
        run_stages(fed, until="check")
        [entry] = crowdvoice.list_quarantine(fed.root)
        crowdvoice.drop_quarantined(entry.id, fed.root, recrawl=True)
        crawl_sources(fed, [source])
    run_stages(fed, until="check")
    assert [(batch.passed, batch.rows) for batch in Verdicts.load(fed).batches[1:]] == [(True, 12)]
    assert [row["text"] for row in stored_rows(fed)[48:]] == [f"第{n}遍" for n in range(12, 0, -1)]
