import json
from operator import itemgetter

import duckdb
import pandas as pd
import pytest
from parsel import Selector

import crowdvoice
from crowdvoice import UserError
from crowdvoice.report.sections.quotes import shortlist
from tests.support import contents, insights_of

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("report")]

FROM_MENTIONS = """
    SELECT theme_id, count(DISTINCT review_id),
           count(DISTINCT review_id) FILTER (sentiment = 'negative'),
           count(DISTINCT review_id) FILTER (sentiment = 'positive')
    FROM themes JOIN reviews USING (review_id) WHERE duplicate_of IS NULL GROUP BY ALL
"""
FROM_MONTHS = (
    "SELECT theme_id, sum(reviews), sum(negative), sum(positive) FROM theme_counts GROUP BY ALL"
)


@pytest.fixture
def sql(report):
    database = duckdb.connect()
    for table in report.parent.glob("tables/*.parquet"):
        database.read_parquet(str(table)).create_view(table.stem)
    return lambda query: database.sql(query).fetchall()


@pytest.mark.parametrize("query", [FROM_MENTIONS, FROM_MONTHS])
def test_sql_reproduces_the_overviews_counts(report, sql, query):
    shown = {
        (
            row.attrib["data-theme"],
            *(
                int(row.css(f".count.{kind}::text").get())
                for kind in ("mentions", "negative", "positive")
            ),
        )
        for row in Selector(report.read_text()).css(".theme")
    }
    assert len(shown) > 3
    assert shown == set(sql(query))


def test_sql_reproduces_a_change_from_the_monthly_counts(report, sql):
    [(after, after_of, counted, out_of)] = sql("""
        SELECT after, after_of, negative, out_of
        FROM changes JOIN theme_counts USING (item_id, theme_id)
        WHERE measure = 'complaints' AND changes.theme = 'delivery' AND point IS NULL
              AND month = after_from
    """)
    assert (after, after_of) == (counted, out_of)
    tagged = "//*[@class='panel changes']//li[contains(p[1], 'delivery')]"
    [change] = Selector(report.read_text()).xpath(tagged)
    assert change.css(".count::text").getall()[:2] == ["25", str(after_of)]


def test_sql_reproduces_an_items_charts(report, sql):
    link = Selector(report.read_text()).xpath("//h3/a[. = 'item0']/@href").get()
    page = Selector((report.parent / link).read_text())
    series = json.loads(page.css(".timeline").attrib["data-series"])
    worst = series["lines"][0]
    expected = sql(f"""
        SELECT count(*), avg(rating), 100 * avg((review_id IN (
            SELECT review_id FROM themes WHERE point_id = '{worst["subject"]}'
        ))::int)
        FROM reviews WHERE item_id = 'item0' AND duplicate_of IS NULL
        GROUP BY {series["unit"]}(make_timestamp(epoch_us(posted_at))) ORDER BY min(posted_at)
    """)
    shown = zip(series["reviews"], series["rating"], worst["share"], strict=True)
    rows = [row if row[0] >= 5 else (row[0], None, None) for row in expected]
    assert list(shown) == [pytest.approx(row, abs=0.006) for row in rows]


@pytest.mark.parametrize("most", [1, 3])
def test_a_shortlist_is_what_sorting_every_mention_would_give(report, sql, most):
    best = sql(f"""
        SELECT item_id, theme_id, side, p_positive FROM (
            SELECT DISTINCT themes.item_id, theme_id, themes.sentiment AS side, p_positive,
                "end" - start
            FROM themes JOIN reviews USING (review_id) WHERE duplicate_of IS NULL
        ) QUALIFY row_number() OVER (PARTITION BY item_id, theme_id, side ORDER BY p_positive DESC)
            <= {most}
    """)
    insights, key = insights_of(report), ["item_id", "theme_id", "sentiment"]
    assert len(insights.published.places) > 1
    items = insights.items[["item", "item_id"]]
    contests = pd.DataFrame([x[:3] for x in best], columns=key).drop_duplicates().merge(items)
    found = shortlist(
        insights, contests.drop(columns="item_id"), itemgetter("p_positive"), ["p_positive"], most
    )
    assert sorted(found.merge(items)[[*key, "merit"]].itertuples(False, None)) == sorted(best)


def test_a_small_item_shows_its_reviews_as_text_with_no_percentages(report, markup):
    link = Selector(report.read_text()).xpath("//article//h3/a[starts-with(., '<img')]/@href").get()
    page = Selector((report.parent / link).read_text())
    assert page.css("h1::text").get() == markup
    assert len(page.css(".review")) == 4
    assert "%" not in page.css("main").xpath("string()").get()
    assert page.css("main script, img") == []


def test_no_page_refers_to_anything_outside_its_folder(report):
    for page in report.parent.rglob("*.html"):
        for link in Selector(page.read_text()).xpath("//@href | //@src").getall():
            assert link == "data:," or (page.parent / link.partition("#")[0]).exists()


def test_one_column_of_text_is_enough_and_only_a_report_is_replaced(tmp_path):
    (tmp_path / "mine.txt").write_text("C'est très bien, merci beaucoup à vous tous.\n")
    for _ in range(2):
        page = crowdvoice.write_report(tmp_path / "mine.txt", tmp_path, encoder="word2vec")
    assert ">1</a> review was read" in page.read_text()
    assert (tmp_path / "mine.txt").exists()

    (tmp_path / ".crowdvoice-report").unlink()
    before = contents(tmp_path)
    with pytest.raises(UserError, match="would overwrite"):
        crowdvoice.write_report(tmp_path / "mine.txt", tmp_path)
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [({"by": "cabn"}, "Did you mean 'cabin'"), ({"period": "fortnight"}, "period")],
)
def test_a_mistake_is_refused_before_anything_is_written(tmp_path, arguments, message):
    rows = pd.DataFrame({"text": ["Fine."], "cabin": ["First"]})
    with pytest.raises(UserError, match=message):
        crowdvoice.write_report(rows, tmp_path / "out", **arguments)
    assert not (tmp_path / "out").exists()
