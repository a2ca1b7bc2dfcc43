import json
from datetime import UTC, date, datetime, timedelta

import pandas as pd
import pytest

import crowdvoice
from crowdvoice.crawlers.endings import UnknownLayoutError
from crowdvoice.crawlers.parsers.skytrax import parse_page
from crowdvoice.readers.columns.skytrax import OUT_OF_TEN_SINCE, RECOMMENDED_SINCE
from tests.crawlers.pages import skytrax_index, skytrax_page, skytrax_review, skytrax_reviews

SITE = "https://flights.example"
URL = f"{SITE}/airline-reviews/fjord-air/"


def only_review(html, url=URL):
    (review,) = parse_page(skytrax_page(html), url).reviews
    return review


def test_a_review_has_every_field_and_none_of_the_page_summary():
    rows = [("Seat Type", "Economy"), ("Food &amp; Beverages", 3), ("Recommended", "yes")]
    review = only_review(skytrax_review(77, rows=rows))
    assert (review.review_id, review.item_id, review.item_name) == ("77", "fjord-air", "Fjord Air")
    assert (review.title, review.text, review.author) == ("Punctual", "Left on time.", "flyer")
    assert (review.rating, review.rating_max, review.recommended) == (8, 10, True)
    assert (review.posted_at, review.url) == (datetime(2024, 3, 5, tzinfo=UTC), f"{URL}#anchor77")
    details = {"country": "Norway", "seat_type": "Economy", "food_beverages": 3}
    assert json.loads(review.extra) == details


@pytest.mark.parametrize(
    ("kind", "label", "key"),
    [
        ("airline", "Ground Service", "ground_service"),
        ("airport", " Queuing Times", "queuing_times"),
        ("lounge", "Washrooms", "washrooms"),
        ("seat", "Seat Legroom", "seat_legroom"),
    ],
)
def test_each_kind_is_a_domain_with_its_own_sub_ratings(kind, label, key):
    html = skytrax_review(rows=[(label, 2)])
    review = only_review(html, f"{SITE}/{kind}-reviews/fjord-air/page/3/")
    assert (review.domain, review.item_id, json.loads(review.extra)[key]) == (kind, "fjord-air", 2)
    assert parse_page(html).reviews[0].domain == kind


@pytest.mark.parametrize(
    ("label", "verified"),
    [
        ("✅ <strong><a><em>Trip Verified</em></a></strong> | ", True),
        ("✅ Verified Review | ", True),
        ("Not Verified | ", False),
        ("❎ Unverified |", False),
        ("❌ Not Verified | ", False),
        ("cNot Verified | ", False),
        ("", None),
    ],
)
def test_the_verification_label_is_not_part_of_the_text(label, verified):
    review = only_review(skytrax_review(body=f"{label}Oslo | Bergen, not verified | yet."))
    assert (review.text, review.verified) == ("Oslo | Bergen, not verified | yet.", verified)


def test_a_flight_number_is_no_country():
    assert only_review(skytrax_review(body="Oslo (FJ 12) was late.", country="")).extra is None


def test_a_review_may_have_no_rating():
    review = only_review(skytrax_review(rating=None))
    assert (review.rating, review.rating_max) == (None, None)


@pytest.mark.parametrize(
    ("kind", "slug_column", "telling_column"),
    [
        ("airline", "airline_name", "cabin_staff_rating"),
        ("airport", "airport_name", "queuing_rating"),
        ("lounge", "airline_name", "lounge_name"),
    ],
)
def test_old_ratings_mean_what_they_mean_in_the_2015_dump(kind, slug_column, telling_column):
    changes = [OUT_OF_TEN_SINCE[kind].date(), RECOMMENDED_SINCE[kind].date()]
    days = [date(2008, 1, 1), *changes, *(day - timedelta(1) for day in changes)]
    dump = {slug_column: "x", telling_column: "1", "title": "t", "author_country": "c"}
    dump |= {"date": map(str, days), "content": "c", "overall_rating": "3", "recommended": "0"}
    imported = crowdvoice.read(pd.DataFrame(dump))
    articles = [skytrax_review(rating=3, date=day, rows=[("Recommended", "no")]) for day in days]
    crawled = [only_review(article, f"{SITE}/{kind}-reviews/x") for article in articles]
    assert (crawled[0].rating_max, crawled[0].recommended) == (5, None)
    assert [review.rating_max for review in crawled] == imported["rating_max"].tolist()
    # 3 of 5 is middling, so there only a real "no" gives a label.
    complaints = [review.recommended is False or review.rating_max == 10 for review in crawled]
    assert complaints == imported["label"].notna().tolist()


def test_the_next_page_keeps_the_page_size_and_order():
    query = "?sortby=post_date%3ADesc&pagesize=100"
    page = parse_page(skytrax_page(skytrax_reviews([1]), "page/2/"), URL + query)
    assert (page.next_url, page.newest_first) == (f"{URL}page/2/{query}", True)
    assert not parse_page(skytrax_page(skytrax_reviews([1])), f"{URL}?sortby=score").newest_first


@pytest.mark.parametrize(
    ("shown", "has_more"), [("1 to 10 of 1,200 Reviews", True), ("111 to 120 of 120", False)]
)
def test_the_pagers_count_tells_whether_more_should_follow(shown, has_more):
    page = parse_page(skytrax_page(skytrax_reviews(range(10)), shown=shown), URL)
    assert (page.next_url, page.has_more) == (None, has_more)


def test_an_index_lists_each_item_once():
    html = skytrax_index("/seat-reviews/a", "/seat-reviews/a/", "/about", "/seat-reviews/b")
    listings = parse_page(html, f"{SITE}/review-pages/a-z-seat-reviews/").listings
    assert [each.url for each in listings] == [f"{SITE}/seat-reviews/a/", f"{SITE}/seat-reviews/b"]


@pytest.mark.parametrize("moved", ['"review"', "reviewBody", "datePublished", " review-"])
def test_a_field_that_has_moved_is_not_lost_silently(moved):
    html = skytrax_page(skytrax_reviews([1, 2])).replace(moved, moved[0] + "x" + moved[1:])
    with pytest.raises(UnknownLayoutError):
        parse_page(html, URL)


def test_a_page_that_counts_reviews_must_show_some():
    with pytest.raises(UnknownLayoutError):
        parse_page(skytrax_page("", count=40), URL)
