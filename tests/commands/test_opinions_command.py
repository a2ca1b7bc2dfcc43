import pandas as pd
import pytest

import crowdvoice
from tests.support import add, configure, make_reviews, published, run_stages

TEXTS = ["Great screen, but the battery is terrible.", "N/A", ""]


def test_each_span_is_printed_or_written_with_its_side(command):
    pd.DataFrame({"id": ["a", "b", "c"], "text": TEXTS}).to_csv("few.csv", index=False)
    printed = command("opinions few.csv --encoder word2vec")
    assert "the battery is terrible" in printed
    assert "Analysed 2 of 3 reviews" in printed
    command("opinions few.csv --encoder word2vec --out opinions.csv")
    found = pd.read_csv("opinions.csv")
    assert [(x.review_id, TEXTS[0][x.start : x.end], x.sentiment) for x in found.itertuples()] == [
        ("a", "Great screen", "positive"),
        ("a", "the battery is terrible", "negative"),
    ]


def test_a_file_with_no_opinion_gives_an_empty_table(command):
    pd.DataFrame({"text": ["N/A", "..."]}).to_csv("none.csv", index=False)
    command("opinions none.csv --encoder word2vec")
    command("opinions none.csv --encoder word2vec --out opinions.csv")
    found = pd.read_csv("opinions.csv")
    assert (len(found), "is_request" in found) == (0, True)


def test_a_set_of_marked_opinions_is_not_imported(tmp_path):
    with pytest.raises(crowdvoice.UserError, match="only `bench opinions` reads"):
        crowdvoice.fetch("dmaste", tmp_path / "shop")
    assert not (tmp_path / "shop").exists()


@pytest.mark.slow
def test_the_champion_gives_the_published_table(workspace):
    configure(workspace)
    add(workspace, make_reviews())
    run_stages(workspace, capabilities=["opinions"])
    again = crowdvoice.opinions(make_reviews(), workspace=workspace.root)
    assert len(again)
    pd.testing.assert_frame_equal(again, published(workspace, "opinions"))
