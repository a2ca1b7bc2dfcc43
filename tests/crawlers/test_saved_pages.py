from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

import crowdvoice
from crowdvoice.core.errors import UserError
from crowdvoice.core.schema import DRAFT_SCHEMA
from crowdvoice.crawlers.saved_pages import read_saved_page
from tests.crawlers import pages

AMAZON = pages.amazon_list(pages.amazon_reviews([1, 2]), "/ap/signin")
SKYTRAX = '<link rel="canonical" href="https://flights.example/lounge-reviews/fjord-air/">'
SKYTRAX += pages.skytrax_page(pages.skytrax_reviews([1, 2]))


@pytest.mark.parametrize(
    ("html", "expected"),
    [(AMAZON, ("amazon", "amazon", pages.ASIN)), (SKYTRAX, ("skytrax", "lounge", "fjord-air"))],
    ids=["amazon", "skytrax"],
)
def test_the_site_and_item_are_recognised(html, expected):
    rows = read_saved_page(html, "page.html").to_pylist()
    assert [(row["source"], row["domain"], row["item_id"]) for row in rows] == [expected] * 2


def test_a_product_without_reviews_gives_an_empty_table():
    assert read_saved_page(pages.amazon_product(), "page.html") == DRAFT_SCHEMA.empty_table()


@pytest.mark.parametrize(
    ("html", "cause"),
    [
        (pages.ROBOT_CHECK, "is a robot check page"),
        (pages.CONTINUE_SHOPPING, "is a robot check page"),
        (pages.SIGN_IN, "is a sign-in page"),
        ('<input type="password">', "is a sign-in page"),
        ('<input type="password"><p class="g-recaptcha">' + "news " * 999, "not recognised"),
        (pages.skytrax_index("/airline-reviews/a"), "is an index"),
        ("", "not recognised"),
        ("404", "not recognised"),
    ],
    ids=range(8),
)
def test_any_other_page_is_named(html, cause):
    with pytest.raises(UserError, match=rf"page\.html.*{cause}.*[Ss]ave"):
        read_saved_page(html, "page.html")


@given(st.sampled_from([AMAZON, SKYTRAX]), st.data())
def test_a_damaged_page_is_read_or_refused(html, data):
    start = data.draw(st.integers(0, len(html)))
    end = data.draw(st.integers(start, len(html)))
    filler = data.draw(st.sampled_from(["", "\0", "[", "<", '"', "9" * 5000]))
    with suppress(UserError):
        table = read_saved_page(html[:start] + filler + html[end:], "page.html")
        assert table["review_id"].null_count == 0 and len(table) <= 2


@pytest.mark.slow
def test_a_saved_page_and_a_crawl_know_each_others_reviews(workspace, serve_routes, tmp_path):
    path = tmp_path / "saved.html"
    path.write_text(pages.amazon_list(pages.amazon_reviews([1, 2])), encoding="utf-8")
    crowdvoice.import_files(path, workspace.root)
    site = serve_routes({"/dp/080241270X": pages.amazon_product(pages.amazon_reviews([2, 3]))})
    (record,) = crowdvoice.crawl(
        "amazon", "080241270x", workspace.root, storefront=site.origin, delay_seconds=0
    )
    assert (record.new_rows, record.known_rows) == (1, 1)
