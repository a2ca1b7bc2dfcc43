"""Splits, charts, drafts and the workbook."""

import json

import numpy as np
import pandas as pd
import pytest
from parsel import Selector
from python_calamine import CalamineWorkbook

import crowdvoice
from crowdvoice.report.sections.groups import Groups
from crowdvoice.report.sections.suggestions import find_copies
from crowdvoice.report.sections.timeline import Timelines, opening
from crowdvoice.report.splits import column_of, find_column, find_splits, values_of
from tests.support import POINTS, insights_of, make_complaints

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("report")]


def said(page, css):
    return [" ".join(each.xpath("string()").get().split()) for each in page.css(css)]


def test_columns_of_groups_are_offered_and_scores_dates_ids_and_items_are_not():
    kept = [
        {"cabin": "EB"[n % 2], "App Version": f"5.{n % 3}", "food": str(n % 5), "flight": f"F{n}"}
        | {"flown": f"2024-01-0{n % 4 + 1}", "shop": f"shop {n // 50}", "kind": "same"}
        for n in range(100)
    ]
    reviews = pd.DataFrame({"extra": map(json.dumps, kept), "item": np.arange(100) // 50})
    reviews = reviews.assign(
        source="file", language="en", verified=None, rating=[10.0, 4.5, None, 1] * 25
    )
    assert set(find_splits(reviews, None)) == {"cabin", "App Version"}
    assert list(find_splits(reviews, find_column([reviews["extra"]], "Cabin"))) == [
        "cabin",
        "App Version",
    ]
    values = values_of(reviews, find_splits(reviews, "rating"))
    assert list(values[column_of("rating")][:3]) == ["10", "4.5", "(not given)"]


def test_a_kept_column_called_item_is_a_split_beside_the_items(tmp_path):
    rows = pd.concat(make_complaints(["ads", "easy"], 12, item=name) for name in "ab")
    rows = rows.assign(item_name=rows["item_id"] + " player", item=["phone", "tablet"] * 24)
    page = crowdvoice.write_report(rows, tmp_path, encoder="word2vec", rating_max=5)
    assert said(Selector(page.read_text()), ".split th[scope=row]") == ["phone", "tablet"]
    point = Selector(next(tmp_path.glob("points/*")).read_text())
    assert set(said(point, ".shares th")) == {"a player", "b player", "phone", "tablet"}


def test_a_split_lists_every_value_and_marks_the_planted_difference(apps):
    page = Selector(apps.read_text())
    assert said(page, ".split > summary") == ["Country 14 groups"]
    assert len(page.css(".split th[scope=row]")) == 14
    [marked] = said(page, ".split tr:has(.tag.negative):contains('lower')")
    assert marked.startswith("Land A")
    assert said(page, ".stands-out .name")[0] in POINTS["ads"]
    assert "Dates are in UTC" in said(page, "footer.bottom")[0]


def test_groups_that_are_drawn_at_random_are_seldom_marked(apps):
    insights, draw, alarms = insights_of(apps), np.random.default_rng(0), 0
    database, insights.splits["lot"], lot = insights.reviews.database, True, column_of("lot")
    database.run(f"ALTER TABLE reviews ADD {lot} VARCHAR")
    for _ in range(20):
        lots = "".join(draw.choice(list("abcdef"), insights.count))
        database.run(f"UPDATE reviews SET {lot} = '{lots}'[row + 1]")
        [rows] = Groups(insights, "domain", ["default"], "lot").tables().values()
        alarms += any(x["verdict"] or any(y["stands_out"] for y in x["problems"]) for x in rows)
    assert alarms <= 2


def test_charts_follow_the_chosen_period_and_open_where_the_reviews_are(apps):
    series = Timelines(insights_of(apps, period="week"), "domain", ["default"]).of("default").series
    first, last = series["opening"]
    assert (series["unit"], series["from"][0], series["from"][first]) == (
        "week",
        "2024-01-01",
        "2024-04-01",
    )
    assert sum(series["reviews"][first : last + 1]) == sum(series["reviews"]) - 1
    assert opening(np.array([0, 50, 51, 52, 53, 900]), np.array([1, 30, 40, 50, 5, 1])) == (1, 4)


def test_the_workbook_has_each_point_with_its_count_cost_and_quotes(apps):
    points = pd.read_parquet(apps.parent / "tables" / "points.parquet").set_index("point_id")
    sheets = pd.read_excel(apps.with_name("points.xlsx"), None, engine="calamine")
    rows = sheets["Points"].set_index("Point id").loc[points.index]
    assert list(rows["Reviews"]) == list(points["reviews"])
    assert list(rows["Cost in rating"]) == pytest.approx(list(points["rating_cost"]))
    assert rows["Quote"].notna().all() and set(rows["Trend"].dropna()) == {"new", "no clear change"}
    assert sheets["By item"]["Reviews"].sum() == points["reviews"].sum()


def test_a_file_with_only_text_is_offered_no_dates_and_no_stars_and_a_formula_stays_text(tmp_path):
    rows = make_complaints(["ads", "easy"], 8)[["text"]]
    name = "=HYPERLINK(1)"
    names = {"names": dict.fromkeys(POINTS["ads"], name)}
    page = crowdvoice.write_report(rows, tmp_path, encoder="word2vec", themes=names)
    sheet = CalamineWorkbook.from_path(tmp_path / "points.xlsx").get_sheet_by_index(0).to_python()
    assert name in sheet[1] and "Cost in rating" not in sheet[0]
    controls = Selector(page.with_name("reviews.html").read_text()).css(
        "#filters [name]::attr(name)"
    )
    assert controls.getall() == ["q", "point", "theme", "sentiment", "order"]
    for path in (page, *tmp_path.glob("items/*"), *tmp_path.glob("points/*")):
        [text] = said(Selector(path.read_text()), "body")
        assert [
            x for x in ("star", "rating", "cost", "What changed", "Compare", "UTC") if x in text
        ] == []


def test_a_product_gets_no_suggested_comments(apps):
    assert len(pd.read_parquet(apps.parent / "tables" / "suggest.parquet")) == 9
    assert not any("suggestions" in path.read_text() for path in apps.parent.rglob("*.html"))


def test_a_draft_that_holds_someones_sentence_is_a_copy(apps):
    drafts = [
        "Lovely. You can't read a bad menu!",
        "There are, too many ads.",
        "Constant crashes. Lovely.",
    ]
    assert find_copies(insights_of(apps), drafts) == drafts[:2]


def test_a_domain_with_only_labels_has_no_mean_rating_though_another_has_stars(tmp_path):
    rated = pd.concat([make_complaints(each=5, month=month) for month in (3, 4, 5)])
    labelled = rated.assign(domain="games", label=(rated["rating"] > 3).astype(int), rating=None)
    rows = pd.concat([rated, labelled.assign(review_id="game " + rated["review_id"])])
    page = crowdvoice.write_report(rows, tmp_path, encoder="word2vec", period="month")
    named = Selector(page.read_text("utf-8")).css("table.periods th::text").getall()
    assert (named.count("Mean rating"), named.count("Positive reviews")) == (1, 1)
