"""Points from the stages to the page and the notification."""

import re

import pandas as pd
import pytest
from parsel import Selector

import crowdvoice
from crowdvoice.flows.monitoring.problems import find_problems
from crowdvoice.report.sections.points import different
from crowdvoice.tasks.snapshot import REFRESH_VARIABLE
from crowdvoice.tasks.stages import run_stage
from crowdvoice.tasks.storage.registry import Registry
from tests.support import POINTS, add, configure, make_complaints, published, run_stages

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("report")]


def said(element):
    return " ".join(element.xpath("string()").get().split())


def test_the_costliest_problem_comes_first_with_its_count_cost_and_quotes(tmp_path):
    bare = {"Terrible!": 1, "Der größte Mist!": 1} | {"Great" + "!" * n: 5 for n in range(18)}
    vague = pd.DataFrame({"text": list(bare), "rating": bare.values(), "item_id": "player"})
    vague["author"] = vague["text"]
    rows = pd.concat([make_complaints(["ads"]), make_complaints(["price", "easy"], 30), vague])
    page = crowdvoice.write_report(rows, tmp_path, encoder="word2vec", domain="apps", rating_max=5)
    points = pd.read_parquet(tmp_path / "tables" / "points.parquet").set_index("point")
    ads, price = (points[points.index.isin(POINTS[name])].iloc[0] for name in ("ads", "price"))
    assert (ads["out_of"], str(ads["first_seen"]), ads["sentiment"]) == (
        100,
        "2024-05-01",
        "negative",
    )
    assert ads["reviews"] < price["reviews"]
    assert ads["rating_cost_high"] > ads["rating_cost"] > price["rating_cost"]
    assert (points.loc[points["sentiment"] == "positive", "rating_cost"] < 0).all()

    panel = Selector(page.read_text()).css(".problems")
    first = panel.css(".point")[0]
    assert said(first).startswith(f"{ads.name} {ads['reviews']} of 100 reviews")
    assert len(set(first.css(".quote::text").getall()) & set(POINTS["ads"])) == 3
    assert re.search(rf"explains: {22 - ads['reviews']} \(.*\) of 22", said(panel.css(".note")))


def test_a_refresh_notices_a_new_problem_and_the_retraining_keeps_its_id(workspace, monkeypatch):
    configure(workspace, themes={"methods": ["points"]})
    add(workspace, pd.concat(make_complaints(month=month) for month in (4, 5)))
    run_stages(workspace, capabilities=["themes"])
    champion = Registry(workspace, "themes").champion()
    add(workspace, make_complaints(["login"], each=12, month=6))
    add(workspace, make_complaints(each=5, month=6))
    with monkeypatch.context() as patch:
        patch.setenv(REFRESH_VARIABLE, "1")
        run_stages(workspace, until="snapshot")
        for stage in (("score", "opinions"), ("score", "themes"), ("publish",)):
            run_stage(workspace, *stage)
    assert Registry(workspace, "themes").champion() == champion
    [new] = published(workspace, "changes").query("is_new").to_dict("records")
    assert (new["point"] in POINTS["login"], str(new["began"])) == (True, "2024-06-01")
    told = [each.text for each in find_problems(workspace) if each.kind == "complaint"]
    assert any(
        text.startswith(f'"{new["point"]}" is a new problem in apps player') for text in told
    )
    assert "new since 1 Jun 2024" in said(Selector(workspace.report.read_text()).css(".rises")[0])

    run_stages(workspace, capabilities=["themes"])
    assert Registry(workspace, "themes").champion() != champion
    assert new["point_id"] in set(published(workspace, "points")["point_id"])


def test_quotes_are_of_different_reviews_and_in_different_words():
    texts = ["The lid leaks", "the lid leaked!", "Water everywhere", "It drips", "A puddle", "Wet"]
    quotes = [
        {"row": row, "text": text} for row, text in zip([1, 2, 1, 3, 4, 5], texts, strict=True)
    ]
    assert [each["text"] for each in different(quotes)][:3] == [
        "The lid leaks",
        "It drips",
        "A puddle",
    ]
