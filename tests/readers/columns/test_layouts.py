import json

import pandas as pd
import pytest

import crowdvoice

TELLING_COLUMNS = {
    "airline": {"airline_name": "blue-air", "cabin_staff_rating": "4"},
    "airport": {"airport_name": "blue-air", "queuing_rating": "4"},
    "lounge": {"airline_name": "blue-air", "lounge_name": "NA"},
    "seat": {"airline_name": "blue-air", "seat_layout": "3x3"},
}


def skytrax(domain, dates, rating, recommended):
    columns = {
        **TELLING_COLUMNS[domain],
        "title": "BLUE Air customer review",
        "author": "u1",
        "author_country": "NA",
        "date": dates,
        "content": "NA",
        "overall_rating": rating,
        "recommended": recommended,
    }
    return crowdvoice.read(pd.DataFrame(columns))


@pytest.mark.parametrize(
    ("domain", "dates", "scales"),
    [
        ("airline", ["2009-05-08", "2009-05-09"], [5, 10]),
        ("airport", ["2011-10-16", "2011-10-17"], [5, 10]),
        ("lounge", ["2015-06-08", "2015-06-09"], [5, 10]),
        ("seat", ["2008-01-01", "2015-06-09"], [10, 10]),
    ],
)
def test_skytrax_scales_follow_the_date(domain, dates, scales):
    reviews = skytrax(domain, dates, rating=4, recommended=1)
    assert list(reviews["rating_max"]) == scales
    row = reviews.iloc[0]
    assert list(row[["domain", "item_id", "item_name"]]) == [domain, "blue-air", "BLUE Air"]
    assert row["text"] == "NA"
    assert reviews["title"].isna().all()
    assert "author_country" not in str(row["extra"])


def test_skytrax_early_recommendations_are_ignored():
    reviews = skytrax("lounge", ["2009-01-01", "2013-01-01"], rating=5, recommended=0)
    assert reviews["label"][0] == 1
    assert pd.isna(reviews["label"][1])


DUMPS = {
    "2014.json": '{"reviewerID": "A1", "asin": "0012", "reviewerName": "secret", "helpful": [2, 3],'
    ' "reviewText": "\\"Hot", "overall": 4.0, "summary": "Good", "unixReviewTime": 1683072000}',
    "2018.json": '{"overall": 4.0, "vote": "2", "reviewTime": "05 3, 2023", "reviewerID": "A1",'
    ' "asin": "0012", "style": {"Size:": " L"}, "reviewText": "\\"Hot", "summary": "Good"}',
    "2023.jsonl": '{"rating": 4.0, "title": "Good", "text": "\\"Hot", "images": [{"url": "x"}],'
    ' "asin": "B9", "parent_asin": "0012", "user_id": "A1", "timestamp": 1683072000000,'
    ' "helpful_vote": 2, "verified_purchase": true}',
    "amazon.tsv": "marketplace\tcustomer_id\treview_id\tproduct_id\tproduct_parent\tstar_rating\t"
    "helpful_votes\treview_headline\treview_body\treview_date\n"
    'US\tA1\tR1\t0012\t77\t4\t2\tGood\t"Hot\t2023-05-03\n',
}


@pytest.mark.parametrize("name", DUMPS)
def test_amazon_dumps_agree(save, name):
    [row] = json.loads(
        crowdvoice.read(save(DUMPS[name], name)).to_json(orient="records", date_format="iso")
    )
    fields = ["source", "item_id", "title", "text", "rating", "rating_max", "helpful_votes"]
    assert [row[field] for field in fields] == ["amazon", "0012", "Good", '"Hot', 4, 5, 2]
    assert row["posted_at"].startswith("2023-05-03")
    assert row["author_id"]
    assert "secret" not in str(row)
