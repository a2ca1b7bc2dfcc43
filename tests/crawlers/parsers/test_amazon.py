import json
from datetime import UTC, datetime
from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdvoice.crawlers.endings import UnknownLayoutError
from crowdvoice.crawlers.parsers.amazon import newest_first_unless_sorted, parse_page
from crowdvoice.crawlers.parsers.markup import whole_numbers
from tests.crawlers.pages import ASIN, amazon_list, amazon_product, amazon_review, amazon_reviews

SHOP = "https://shop.example"
LIST = f"{SHOP}/product-reviews/{ASIN}"
NEW_MARKUP = """
<div data-hook="review" id="RNEW">
  <span class="a-profile-name">reader</span>
  <i data-hook="review-star-rating" class="a-star-2"><span>2 out of 5 stars</span></i>
  <h5 data-hook="reviewTitle">Thin paper</h5>
  <span data-hook="review-date">Reviewed in Ireland on 9 August 2026</span>
  <a data-hook="format-strip" href="/portal/customer-reviews/B0OTHERONE/">Format: Paper</a>
  <a data-hook="format-strip">Format: Paper</a>
  <div data-hook="reviewText">
    <div class="a-hidden">Tap to expand.</div>
    <div data-hook="reviewRichContentContainer"><p>Ink shows.</p><p></p><p>Maps are fine.</p></div>
    <a>Read more</a>
  </div>
</div>"""


def only_review(html):
    (review,) = parse_page(amazon_product(html), f"{SHOP}/dp/{ASIN}").reviews
    return review


def test_a_review_has_every_field():
    more = """
    <span data-hook="avp-badge-linkless">Verified</span>
    <span data-hook="format-strip-linkless">Size: L<i></i>Colour: Red</span>"""
    review = only_review(amazon_review(more=more))
    assert (review.review_id, review.item_id, review.item_name) == ("R1", ASIN, "Tide Tables")
    assert (review.title, review.text, review.author) == (
        "Sturdy",
        "The binding held.",
        "reader-R1",
    )
    assert (review.rating, review.rating_max, review.verified) == (4, 5, True)
    assert review.posted_at == datetime(2024, 3, 5, tzinfo=UTC)
    assert review.url == f"{SHOP}/gp/customer-reviews/R1/"
    assert json.loads(review.extra)["variant"] == "Size: L | Colour: Red"


def test_the_markup_of_2026():
    review = only_review(NEW_MARKUP)
    assert (review.title, review.text) == ("Thin paper", "Ink shows.\nMaps are fine.")
    assert (review.item_id, review.rating, review.verified) == (ASIN, 2, False)
    assert json.loads(review.extra)["variant"] == "Format: Paper"


def test_a_foreign_review_keeps_its_own_words():
    body = """<span class="cr-original-review-content">Très solide.</span>
    <span class="cr-translated-review-content">Very sturdy.</span>"""
    foreign = amazon_review(body=body).replace('"review-star', '"cmps-review-star')
    review = only_review(f'<div id="cm-cr-global-review-list">{foreign}</div>')
    assert (review.text, review.rating) == ("Très solide.", 4)


def test_the_sites_own_words_stay_out_of_the_body():
    body = """<script>play()</script><div class="video-block">No video.</div>
    One.<br><br>Two.<!-- note --><div class="a-expander-header">Read more</div>"""
    assert only_review(amazon_review(body=body)).text == "One.\nTwo."


def test_unclosed_tags_may_nest_deeply():
    assert only_review(amazon_review(body="<b>" * 1500 + "Deep.")).text == "Deep."


def test_the_shortened_copy_on_a_mobile_page_is_dropped():
    full, short = amazon_review(body="All of it, to the end."), amazon_review(body="All of…")
    assert {only_review(html).text for html in (full + short, short + full)} == {
        "All of it, to the end."
    }


@pytest.mark.parametrize("words", ["4,0 von 5 Sternen", "5つ星のうち4.0", "4,0 sur 5 étoiles"])
def test_the_rating_is_the_same_in_any_language(words):
    review = only_review(amazon_review().replace("4.0 out of 5 stars", words))
    assert (review.rating, review.title) == (4, "Sturdy")


@pytest.mark.parametrize(
    ("statement", "votes"),
    [
        ("", 0),
        ("One person found this helpful", 1),
        ("A una persona le ha parecido esto útil", 1),
        ("1,234 people found this helpful", 1234),
        ("1.234 Personen fanden das hilfreich", 1234),
        ("1\u202f234 personnes ont trouvé cela utile", 1234),
        ("12人のお客様がこれが役に立ったと考えています", 12),
    ],
)
def test_votes(statement, votes):
    more = f'<span data-hook="helpful-vote-statement">{statement}</span>'
    assert only_review(amazon_review(more=more)).helpful_votes == votes


@given(st.integers(0, 10**9), st.sampled_from([",", ".", "\xa0", "\u202f", "’", ""]))
def test_a_count_is_read_whatever_separates_its_thousands(count, separator):
    assert whole_numbers(f"some {count:,} people".replace(",", separator)) == [count]


WORDS = st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=8)


@given(st.lists(st.lists(WORDS, min_size=1, max_size=4).map(" ".join), min_size=1, max_size=3))
def test_any_text_comes_back_as_written(lines):
    review = only_review(amazon_review(body="<br>".join(map(escape, lines))))
    assert review.text == "\n".join(lines)


def test_a_product_page_has_no_next_page():
    page = parse_page(amazon_product(amazon_reviews(range(13))), f"{SHOP}/dp/{ASIN}")
    assert (len(page.reviews), page.next_url, page.has_more) == (13, None, False)


def test_a_list_leads_on_and_states_its_length():
    html = amazon_list(amazon_reviews(range(10)), "?pageNumber=2&sortBy=recent", written="1,212")
    page = parse_page(html, f"{LIST}?sortBy=recent")
    assert page.next_url == f"{LIST}?pageNumber=2&sortBy=recent"
    assert (len(page.reviews), page.total, page.newest_first) == (10, 1212, True)
    assert not parse_page(html, f"{LIST}?sortBy=helpful").newest_first


@pytest.mark.parametrize(
    ("url", "requested"),
    [
        (LIST, f"{LIST}?sortBy=recent"),
        (f"{LIST}?filterByStar=one_star", f"{LIST}?filterByStar=one_star&sortBy=recent"),
        (f"{LIST}?sortBy=helpful", f"{LIST}?sortBy=helpful"),
        (f"{SHOP}/dp/{ASIN}", f"{SHOP}/dp/{ASIN}"),
    ],
)
def test_a_list_is_read_newest_first_unless_its_address_says_otherwise(url, requested):
    assert newest_first_unless_sorted(url) == requested


@pytest.mark.parametrize(
    "moved", ['"review"', "review-body", "review-star-rating", "review-date", 'id="R']
)
def test_a_field_that_has_moved_is_not_lost_silently(moved):
    html = amazon_product(amazon_reviews([1, 2])).replace(moved, moved[0] + "x" + moved[1:])
    with pytest.raises(UnknownLayoutError):
        parse_page(html, f"{SHOP}/dp/{ASIN}")


def test_an_empty_list_must_not_count_reviews():
    assert parse_page(amazon_list("", written=0), LIST).reviews == []
    with pytest.raises(UnknownLayoutError):
        parse_page(amazon_list("", written=212), LIST)
