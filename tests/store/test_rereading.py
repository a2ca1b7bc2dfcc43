"""A file that was imported under a poorer reading adds no copies under a better one."""

import pandas as pd
import pytest

import crowdvoice
from crowdvoice.core.workspace import Workspace
from tests.crawlers.loopback import stored_rows
from tests.support import make_reviews

TEXTS = [*make_reviews(items=1)["text"], "Good", "Good"]
APPS, DAYS = ["Moth Harbour", "Tin Orchard"] * 4, [f"2024-03-{n + 10}" for n in range(8)]
UNREAD = dict.fromkeys(["item_name", "posted_at", "title", "review_id", "rating", "author"], "")
FILES = {
    "item and date": ({"text": TEXTS, "app": APPS, "submitted": DAYS}, UNREAD),
    "title, id and author": (
        {
            "text": TEXTS,
            "Header": [f"Day {n}" for n in range(8)],
            "node.id": range(8),
            "buyer.name": list("abcdefgh"),
        },
        UNREAD,
    ),
    "a title that is the item": (
        {"text": TEXTS, "title": APPS},
        {"title": "title", "item_name": ""},
    ),
    "two texts": ({"pros": TEXTS, "cons": [f"Only {n} plugs" for n in range(8)]}, {"text": "pros"}),
    "a flag for a text": (
        {"feedback": [1, 0] * 4, "verified_reviews": TEXTS},
        {"text": "feedback"},
    ),
}


def latest(workspace):
    rows = pd.DataFrame(stored_rows(workspace))
    return rows.drop_duplicates("review_id", keep="last").set_index("review_id").sort_values("line")


@pytest.mark.parametrize(("columns", "poorly"), FILES.values(), ids=FILES)
def test_stored_reviews_keep_their_ids_and_gain_what_was_missed(
    workspace, save_csv, columns, poorly
):
    path = save_csv(columns)
    crowdvoice.import_files(path, workspace.root, mapping=poorly)
    ids = list(latest(workspace).index)
    reports = [crowdvoice.import_files(path, workspace.root)[0] for _ in range(2)]
    assert [(x.added, x.revised, x.known) for x in reports] == [(0, 8, 0), (0, 0, 8)]
    assert list(latest(workspace).index) == ids
    for name in ("text", "item_id"):
        assert list(latest(workspace)[name]) == list(crowdvoice.read(path)[name])


def test_another_files_few_words_are_another_review(workspace, save_csv):
    crowdvoice.import_files(save_csv({"text": TEXTS, "app": APPS}), workspace.root, mapping=UNREAD)
    others = {"text": [*make_reviews(items=1, seed=1)["text"], "Good", "Good"], "app": APPS}
    assert crowdvoice.import_files(save_csv(others, "june.csv"), workspace.root)[0].added == 8


@pytest.mark.parametrize("place", [0, 7], ids=["long", "short"])
def test_a_forgotten_review_does_not_come_back(tmp_path, save_csv, place):
    workspace = Workspace(crowdvoice.init(tmp_path / "shop"))
    columns, poorly = FILES["item and date"]
    path = save_csv(columns | {"text": [*TEXTS[:-1], "Bad"]})
    crowdvoice.import_files(path, workspace.root, mapping=poorly)
    crowdvoice.forget(workspace.root, review=latest(workspace).index[place])
    [report] = crowdvoice.import_files(path, workspace.root)
    assert (report.forgotten, report.added) == (1, 0)


@pytest.fixture
def save_csv(tmp_path):
    def save(columns, name="may.csv"):
        pd.DataFrame(columns).to_csv(tmp_path / name, index=False)
        return tmp_path / name

    return save
