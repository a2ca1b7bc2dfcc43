import json
import re

import pandas as pd
import pyarrow.parquet as pq
import pytest
from parsel import Selector

from crowdvoice import RunFailedError
from crowdvoice.core.files import read_json
from crowdvoice.report import pages
from crowdvoice.tasks import publish, score
from crowdvoice.tasks.stages import must_rerun
from tests.support import add, contents, make_reviews, published, run_digest


def page(workspace, name="index"):
    return Selector(workspace.report.with_stem(name).read_text())


def made_from(workspace, table):
    metadata = pq.read_schema(workspace.insights / f"{table}.parquet").metadata
    return json.loads(metadata[b"crowdvoice.provenance"])


def test_every_table_names_the_data_settings_code_and_model_that_made_it(served):
    manifest = read_json(served.insights / "manifest.json")
    tables = {path.stem: made_from(served, path.stem) for path in served.insights.glob("*.parquet")}
    models = {name: each["model"] for name, each in manifest["capabilities"].items()}
    trends = dict.fromkeys(["changes", "points", "theme_counts"], models["themes"])
    expected = {"reviews": None, "items": None, **models, **trends}
    assert {name: each["model"] for name, each in tables.items()} == expected
    assert {each["data"] for each in tables.values()} == {manifest["data"]["hash"]}
    assert tables["reviews"]["code"] == manifest["code"]
    for name, each in manifest["capabilities"].items():
        assert tables[name]["code"] == each["made_from"]["code"]
    assert len({tables[name]["code"]["hash"] for name in models}) == len(models)
    assert tables["digest"]["settings"]["digest"]["words"] == 30


def test_a_failed_publish_leaves_the_old_results(served, monkeypatch):
    before = contents(served.insights, served.report.parent)
    add(served, make_reviews(seed=1))

    def disk_full(*arguments):
        raise OSError("No space left on device")

    monkeypatch.setattr(publish, "write_pages", disk_full)
    with pytest.raises(OSError, match="No space"):
        run_digest(served)
    assert contents(served.insights, served.report.parent) == before
    assert contents(served.scratch) == {}


def test_a_failed_capability_is_published_as_stale_and_then_retried(served, monkeypatch):
    digests = published(served, "digest")
    add(served, make_reviews().assign(text=lambda rows: "Changed my mind. " + rows["text"]))
    with monkeypatch.context() as patch:
        patch.setattr(score, "score_items", lambda *arguments: 1 / 0)
        with pytest.raises(RunFailedError, match=r"digest \(score: ZeroDivisionError"):
            run_digest(served)
    assert published(served, "digest").equals(digests)
    assert published(served, "reviews")["text"].str.startswith("Changed").all()
    assert read_json(served.insights / "manifest.json")["capabilities"]["digest"]["stale"]
    assert made_from(served, "digest")["data"] != made_from(served, "reviews")["data"]
    assert "Stale" in page(served).css(".alert:not([hidden])").get()
    assert page(served).css(".digest a") == []

    assert must_rerun(served, "score@digest")
    assert not must_rerun(served, "train@digest")
    run_digest(served)
    assert not must_rerun(served, "score@digest")
    assert page(served).css(".alert:not([hidden])") == []


def test_the_report_shows_each_items_counts_and_digest(served):
    reviews, cards = published(served, "reviews"), page(served).css("article")
    digests = published(served, "digest").set_index("item_id")["digest"]
    assert len(cards) == 8
    for card in cards:
        item = card.css("h3 a::text").get()
        ratings = reviews.loc[reviews["item_id"] == item, "rating"]
        facts = " ".join(card.css(".facts").xpath("string()").get().split())
        assert sorted(card.css(".digest a::text").getall()) == sorted(
            re.split(r"(?<=\.) ", digests[item])
        )
        assert f"6 reviews · mean rating {ratings.mean():.1f} of 5" in facts
    assert "lexrank" in page(served, "health").css("tr.champion th::text").getall()


def test_reviews_are_published_by_item_and_id(served):
    add(served, make_reviews(seed=1).sample(frac=1, random_state=0))
    run_digest(served)
    keys = published(served, "reviews")[["domain", "item_id", "review_id"]].to_numpy().tolist()
    assert len(keys) == 96
    assert keys == sorted(keys)


def test_duplicates_are_marked_and_counted_once(served):
    add(served, make_reviews()[:1].assign(review_id="posted twice"))
    run_digest(served)
    assert published(served, "reviews")["duplicate_of"].dropna().tolist() == ["gadgets-0-0-0"]
    assert published(served, "items")["reviews"].tolist() == [6] * 8


def test_a_long_report_shows_each_domains_largest_items_and_says_so(served, monkeypatch):
    monkeypatch.setattr(pages, "MAX_ITEMS", 3)
    add(served, pd.concat([make_reviews(seed=1)[-2:], make_reviews(items=1, domain="toys")]))
    run_digest(served)
    assert page(served).css("article h3 a::text").getall() == ["item7", "item0", "item0"]
    assert "the 2 items with the most reviews" in served.report.read_text()
