import pandas as pd
import pytest
from parsel import Selector

import crowdvoice
from tests.support import add, configure, make_reviews, published, run_stages


def test_every_input_row_has_a_row_and_a_blank_one_is_last():
    rows = pd.DataFrame({"id": list("cba"), "text": ["", "The lid leaks.", "The lid leaks."]})
    result = crowdvoice.rank(rows)
    assert list(result["review_id"]) == list("cba")
    assert (list(result["rank"]), list(result["is_noise"])) == ([3, 2, 1], [True, False, False])


def test_the_papers_method_takes_a_vector_file(command, tmp_path):
    (tmp_path / "glove.txt").write_text("battery 1 0\nscreen 0 1\nstrap 1 1\n")
    assert "Only these methods" in command("rank reviews.csv --vectors glove.txt")
    assert "rows: 18" in command("rank reviews.csv --method nn --vectors glove.txt --out o.csv")
    assert sorted(pd.read_csv("o.csv")["rank"]) == sorted([1, 2, 3, 4, 5, 6] * 3)
    assert "felt" in command("rank reviews.csv")


@pytest.mark.slow
def test_the_report_shows_the_most_credible_of_each_side(workspace):
    configure(workspace)
    add(workspace, make_reviews(items=1, each=20))
    run_stages(workspace, capabilities=["rank"])
    rows = published(workspace, "rank").merge(published(workspace, "reviews")).sort_values("rank")
    [page] = workspace.report.parent.glob("items/*.html")
    sides = Selector(page.read_text()).css(".credible > div")
    for side, label in zip(sides, (1, 0), strict=True):
        assert side.css("p::text").getall() == list(rows["text"][rows["label"] == label][:2])
