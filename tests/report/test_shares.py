"""Every share is of the reviews analysed, and "nothing" is said only where something could show."""

import json

import pandas as pd
import pytest
from parsel import Selector

from crowdvoice import RunFailedError
from crowdvoice.tasks import score
from crowdvoice.tasks.stages import run_stage
from tests.support import add, configure, insights_of, make_reviews, published, run_stages

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("report")]


def page_of(report, item=None):
    overview = Selector(report.read_text())
    link = item and overview.xpath(f"//h3/a[. = '{item}']/@href").get()
    return Selector((report.parent / link).read_text()) if link else overview


def said(page, css):
    return [" ".join(each.xpath("string()").get().split()) for each in page.css(css)]


def table(report, name):
    return pd.read_parquet(report.parent / "tables" / f"{name}.parquet")


def test_each_review_is_analysed_or_has_its_reason(mixed_report):
    reviews = insights_of(mixed_report).reviews.rows("FROM own")
    assert (len(reviews), reviews["is_analysed"].sum()) == (590, 200)
    reasons = reviews.loc[~reviews["is_analysed"], "why_not_analysed"].value_counts()
    assert reasons.to_dict() == {"unsupported_language": 389, "no_words": 1, "not_scored": 0}


def test_the_overview_counts_out_of_the_analysed_and_rates_over_all(mixed_report):
    page = page_of(mixed_report)
    [price] = said(page, '.themes [data-theme$="/price"]')
    assert "62 of 200 analysed" in price
    assert "62 complain (31%)" in price
    assert "leave out 1 with no words, 389 in a language other" in said(page, ".coverage")[0]
    assert said(page, ".split[open] tr")[1:] == [
        "DE 440 80 analysed 1.4 of 5 ▼ lower price 40 (50%) ▲ more",
        "CA 117 3.5 of 5 ▲ higher price 20 (17%)",
        "CH 21 3 analysed 1.2 of 5 price 2 Too few analysed for percentages",
        "AT 12 0 analysed 1.0 of 5 Not analysed",
    ]


def test_an_items_chart_is_of_the_analysed(mixed_report):
    series = json.loads(page_of(mixed_report, "worst").css(".timeline").attrib["data-series"])
    assert series["lines"][0]["share"] == [50, 50]
    assert (series["reviews"], series["analysed"]) == ([400, 40], [40, 40])


@pytest.mark.parametrize(
    ("item", "notice"), [("foreign", "No review was analysed"), ("sparse", "too few reviews")]
)
def test_an_item_with_too_few_analysed_says_so_and_shows_no_share(mixed_report, item, notice):
    [text] = said(page_of(mixed_report, item), "main")
    assert notice in text
    assert "%" not in text
    assert "No theme" not in text


def test_a_change_in_the_mix_of_languages_is_no_change(mixed_report):
    assert table(mixed_report, "changes").empty
    counts = table(mixed_report, "theme_counts").query("item_id == 'worst' and theme == 'price'")
    assert counts[["negative", "out_of"]].to_numpy().tolist() == [[20, 40], [20, 40]]


@pytest.mark.parametrize(
    ("item", "verdict", "after", "before"),
    [
        ("worst", "Nothing moved by more than chance would explain.", "40 reviews", 40),
        ("retired", "Too few reviews to tell.", "0 reviews", 0),
        ("sparse", "Too few reviews to tell.", "1 review", 2),
        ("quiet", "Too few reviews mention any one theme to tell.", "12 reviews", 13),
    ],
)
def test_nothing_moved_only_if_a_move_could_have_shown(mixed_report, item, verdict, after, before):
    expected = f"{verdict} {after} in Jun 2024, against {before} in Dec 2023 – May 2024."
    assert said(page_of(mixed_report, item), ".changes p") == [expected]


def test_another_language_gets_a_sentiment_and_a_headline_but_no_credibility(mixed_report):
    reviews = table(mixed_report, "reviews").set_index("review_id")
    headlines = table(mixed_report, "headline").set_index("review_id").loc[reviews.index]
    assert headlines.notna().eq(reviews["language"] != "und", axis="index").all(axis=None)
    judged = table(mixed_report, "sentiment").set_index("review_id")["sentiment"].dropna()
    assert set(reviews.loc[judged.index, "language"]) > {"en"}
    assert said(page_of(mixed_report), ".sentiment p")[0].startswith(f"Of {len(judged)} reviews")
    assert page_of(mixed_report, "worst").css(".credible .review::attr(lang)").get() == "en"
    assert page_of(mixed_report, "foreign").css(".credible") == []


def test_a_stale_table_speaks_for_no_new_or_revised_review(workspace, monkeypatch):
    configure(workspace)
    rows = make_reviews(items=1, each=20).assign(date="2024-05-28")
    add(workspace, pd.concat([rows, rows[:1].assign(review_id="es", text="Hola", language="es")]))
    run_stages(workspace, capabilities=["themes", "sentiment"])
    assert published(workspace, "sentiment")["p_positive"].count() == 20
    add(workspace, make_reviews(items=1, each=5, seed=1).assign(date="2024-05-28"))
    add(workspace, rows[:2].assign(text="Update: " + rows["text"]))
    monkeypatch.setattr(score, "score_reviews", lambda *arguments: 1 / 0)
    with pytest.raises(RunFailedError):
        run_stages(workspace, capabilities=["themes", "sentiment"])
    counts = published(workspace, "theme_counts").set_index("theme")
    assert list(counts.loc["battery life", ["reviews", "out_of"]]) == [18, 18]
    page = page_of(workspace.report)
    assert "7 still waiting for analysis" in said(page, ".coverage")[0]
    assert said(page, ".sentiment p")[0].startswith("Of 18 reviews analysed")


@pytest.mark.parametrize(("method", "is_analysed"), [("nouns", False), ("subjects", True)])
def test_a_domain_that_the_model_never_saw_needs_built_in_themes(workspace, method, is_analysed):
    configure(workspace, themes={"methods": [method], "champion": method})
    add(workspace, make_reviews(items=2))
    run_stages(workspace, capabilities=["themes"])
    add(workspace, make_reviews(items=2, domain="toys"))
    run_stages(workspace, until="prepare")
    run_stage(workspace, "score", "opinions")
    run_stage(workspace, "score", "themes")
    run_stage(workspace, "publish")
    gadgets, toys = said(page_of(workspace.report), "section.domain")
    assert "of 12 analysed" in gadgets
    assert ("of 12 analysed" if is_analysed else "12 still waiting for analysis") in toys
