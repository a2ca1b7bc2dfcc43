"""The review browser, opened from disk."""

import shutil

import pandas as pd
import pytest
from selenium.webdriver import ActionChains

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("report")]

ASKED = "return new URLSearchParams(location.hash.slice(1)).get('q')"


@pytest.fixture
def reviews(apps):
    return apps.with_name("reviews.html")


@pytest.fixture
def table(apps):
    return pd.read_parquet(apps.parent / "tables" / "reviews.parquet")


def test_search_matches_words_phrases_and_ids_whatever_the_apostrophe(page, reviews, table):
    ads, adverts = (table["text"].str.contains(x, case=False).sum() for x in ("An ad ", r"\bad"))
    page.open(reviews)
    for query, count in [
        ("can't", 3),
        ("can", 0),
        ("CAN’T menu", 1),
        ("ad", ads + 1),
        ("ad*", adverts + 1),
        ("广告", 1),
        ('"menu bad"', 0),
        ("'can't read'", 1),
        ("「广告」，烦人", 1),
        ("odd-3", 1),
        ("amp", 0),
        ("“bad & I can't”", 1),
    ]:
        page.search(query)
        page.until(lambda query=query: page.run(ASKED) == query)
        page.finds(count)
    assert (
        page.texts("#results p")[0]
        == "It's bad & I can't stand it. There are too many ads. Terrible"
    )
    assert page.texts("mark") == ["bad & I can't"]


def test_an_opinion_after_a_character_reference_is_marked_in_its_place(page, reviews):
    page.open(reviews, "q=odd-2")
    page.choose("point", page.one("#results .tag.negative").text)
    page.until(lambda: [x.strip(" .") for x in page.texts("mark")] == ["There are too many ads"])


def test_reviews_are_filtered_and_sorted_by_stars_language_and_point(page, reviews, table):
    page.open(reviews)
    page.choose("order", "Highest rating first")
    page.until(lambda: "· 5 of 5 ·" in "".join(page.texts("#results footer")[:1]))
    page.choose("order", "By language")
    page.until(lambda: "Chinese" in "".join(page.texts("#results footer")[:1]))
    page.choose("order", "By point")
    commonest = page.texts("[name=point] option")[1]
    page.until(lambda: page.texts("#results .tag:first-child") == [commonest] * 25)
    page.choose("rating", "2 of 5")
    page.finds((table["rating"] == 2).sum())
    page.choose("by:language", "German")
    page.finds(2)
    page.choose("by:language", "Any")
    page.choose("by:country", "Land N")
    page.choose("rating", "Low")
    saved = page.downloaded(lambda: page.click("#download"))
    wanted = table[table["extra"].str.contains("Land N") & (table["rating"] <= 2)]
    assert set(saved["review_id"]) == set(wanted["review_id"])
    assert (set(saved["country"]), set(saved["sentiment"])) == ({"Land N"}, {"negative"})
    assert saved["negative_points"].count() > 0


def test_back_returns_to_the_same_review_and_a_typed_date_is_one_step(page, reviews, table):
    page.open(reviews)
    page.finds(len(table))
    page.run("arguments[0].focus()", page.one("[name=from]"))
    ActionChains(page.driver).send_keys("06062024").perform()
    later = (table["posted_at"] >= "2024-06-06").sum()
    page.finds(later)
    page.click("#more")
    page.until(lambda: len(page.all("#results .review")) == 50)
    link = page.all("#results footer a")[40]
    top = page.run("arguments[0].scrollIntoView({ block: 'center' }); return scrollY", link)
    link.click()
    page.one("h1.item")
    page.driver.back()
    page.until(lambda: page.run("return Math.round(scrollY)") == round(top))
    assert len(page.all("#results .review")) == 50
    page.driver.back()
    page.finds(len(table))
    assert page.one("[name=from]").get_property("value") == ""


def test_a_reversed_range_and_a_stale_link_say_what_happened_and_recover(page, reviews, table):
    page.open(reviews, "from=2024-05-31&to=2024-05-01&point=gone&by:country=Atlantis")
    page.finds((table["posted_at"].dt.month == 5).sum())
    for said in ("wrong way round", "point = gone", "Atlantis"):
        page.shows("#notice", said)
    page.open(reviews, "review=odd-3&row=0")
    page.finds(1)
    page.shows("#results", "Die App")
    page.open(reviews, "review=gone&row=0&field=text&start=0&end=4")
    page.shows("#notice", "The review gone is not in this report")
    assert (page.finds(len(table)), page.all("mark")) == (True, [])


def test_a_failed_load_says_what_happened_and_recovers(page, reviews, table, report, tmp_path):
    folder = shutil.copytree(reviews.parent, tmp_path / "copy")
    shard = folder / "data" / "1.js"
    whole = shard.read_bytes()
    for damage, said in [
        (shard.unlink, "data/1.js could not be loaded"),
        (lambda: shutil.copy(report.parent / "data" / "1.js", shard), "replaced by a newer one"),
    ]:
        damage()
        page.open(folder / "reviews.html", "q=can't")
        page.shows("#failure", said)
        shard.write_bytes(whole)
        page.click("#failure button")
        page.finds(3)
    (folder / "data" / "index.js").unlink()
    page.open(folder / "compare.html")
    page.shows("#failure", "data/index.js could not be loaded")
    page.open(reviews)
    page.finds(len(table))
    page.errors.clear()


def test_only_an_untitled_review_gets_a_headline_and_it_is_marked(page, report):
    page.open(report.with_name("reviews.html"), "q=battery")
    page.shows(".review .generated", "generated headline")
    assert page.texts(".review strong")[0].lower() in page.texts(".review p")[0].lower()


def test_search_filters_and_the_download_keep_text_as_text(page, report, markup):
    page.open(report)
    page.search("ONERROR")
    page.finds(4)
    assert page.texts("#results strong") == [markup] * 4
    assert page.all("main img, main script, .generated") == []
    saved = page.downloaded(lambda: page.click("#download"))
    assert {"'=1+1 awful price", "屏幕很好。"} < set(saved["text"])
    page.choose("theme", "price")
    page.finds(2)


def test_the_browser_gives_the_base_of_a_count(page, mixed_report):
    page.open(mixed_report)
    page.click(".splits .count.negative")
    page.finds(40)
    page.shows("#coverage", "80 reviews analysed, which means that a model read the text.")
    page.shows("#coverage", "That leaves out 360")


def test_a_download_has_what_the_controls_say_even_during_a_search(page, report):
    page.open(report.with_name("reviews.html"))
    page.one("#results .review")
    page.one("[name=q]").send_keys("delivery")
    assert len(page.downloaded(lambda: page.click("#download"))) == 25
    # In one turn of the page's event loop, so that the search cannot have ended in between.
    clicks = """
        document.querySelector("[name=q]").value = "onerror";
        document.getElementById("filters").requestSubmit();
        dispatchEvent(new HashChangeEvent("hashchange"));
        for (const id of ["more", "download"]) document.getElementById(id).click();
    """
    assert len(page.downloaded(lambda: page.run(clicks))) == 4
    assert len(page.all("#results .review")) == 4
