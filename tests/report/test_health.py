"""Rows in a file = rows analysed + rows left out, with a workspace and without."""

import json

import pandas as pd
import pytest
from parsel import Selector

import crowdvoice
from crowdvoice.core.parquet import read_parquet
from tests.support import configure, holders_of, make_reviews, run_stages

pytestmark = pytest.mark.slow

CONTACTS = ["ann.lee@example.org", "(415) 555-2671", "4111 1111 1111 1111"]
ODD = [
    {"text": "", "rating": 4},
    {"text": "Die Lieferung kam viel zu spät und der Karton war völlig beschädigt.", "rating": 1},
    {"text": "👍👍", "rating": 5},
    {"text": "The strap felt fine.", "rating": "plenty", "date": "soon"},
    {"text": "Mail {} or call {}. I paid with {}. The battery was awful.".format(*CONTACTS)},
]
LEFT_OUT = {
    "unreadable (not valid JSON)": list(range(1, 49, 2)),
    "with no text": [49],
    "in a language other than English or Chinese": [50],
    "with no words": [51],
    "repeating another review": [54],
}


def words(path):
    return " ".join(Selector(path.read_text()).xpath("string()").get().split())


def export_lines():
    """Of 54, every other one of the first 48 is cut short."""
    rows = make_reviews().drop(columns="domain").to_dict("records")
    odd = [rows[1] | {"review_id": f"odd{n}", "author": f"o{n}"} | x for n, x in enumerate(ODD)]
    lines = [json.dumps(row) for row in (*rows, *odd, rows[1] | {"review_id": "the copy"})]
    return [line[:-9] if n % 2 == 0 and n < 48 else line for n, line in enumerate(lines)], lines


@pytest.fixture
def export(tmp_path):
    path = tmp_path / "export.jsonl"
    path.write_text("\n".join(export_lines()[0]))
    return path


def publish(workspace, export, *others):
    configure(workspace)
    crowdvoice.import_files(export, workspace.root)
    run_stages(workspace, capabilities=["themes", *others])


@pytest.mark.parametrize("has_workspace", [False, True])
def test_each_row_is_analysed_or_listed_and_no_contact_detail_is_published(
    has_workspace, workspace, export, tmp_path
):
    if has_workspace:
        publish(workspace, export, "digest", "headline")
        pages, tables = workspace.report.parent, workspace.insights
    else:
        alike = {"encoder": "word2vec", "themes": {"methods": ["subjects"]}}
        pages = crowdvoice.write_report(export, tmp_path / "out", **alike).parent
        tables = pages / "tables"
    listed = pd.read_csv(pages / "data" / "left_out.csv")
    assert listed.groupby("reason")["line"].agg(list).to_dict() == LEFT_OUT
    assert set(listed["file"]) == {"export.jsonl"}
    health = (pages / "health.html").read_text()
    assert "Of 54 rows, 26 were analysed and 28 left out" in words(pages / "health.html")
    for field in ("rating", "date"):
        assert f'1 {field} could not be read <span class="muted">line 52<' in health
    assert "Not read in full" in (pages / "index.html").read_text()

    assert [x for each in CONTACTS for at in (pages, tables) for x in holders_of(each, at)] == []
    text = (
        read_parquet(tables / "reviews.parquet").to_pandas().set_index("review_id")["text"]["odd4"]
    )
    mentions = read_parquet(tables / "themes.parquet").to_pandas().query("review_id == 'odd4'")
    assert "The battery was awful" in [
        text[x.start : x.end].rstrip(".") for x in mentions.itertuples()
    ]


def test_the_loss_is_a_problem_until_the_file_is_mended(workspace, export):
    publish(workspace, export)
    status = crowdvoice.status(workspace.root)
    assert not status["healthy"]
    assert status["rows"]["rejected"] == {"not valid JSON": 24, "empty_text": 1}
    assert status["rows"]["unread"] == {"rating": 1, "date": 1}
    [problem] = status["problems"]
    assert problem["text"].startswith("export.jsonl, of 54 rows: 24 rows left out for not valid")

    export.write_text("\n".join(export_lines()[1]))
    publish(workspace, export)
    status = crowdvoice.status(workspace.root)
    assert (status["healthy"], status["rows"]["rejected"]) == (True, {"empty_text": 1})
    assert "Of 54 rows, 50 were" in words(workspace.report.with_name("health.html"))
    assert "Not read in full" not in workspace.report.read_text()


def test_a_loss_that_is_accepted_is_still_counted(workspace, export):
    crowdvoice.import_files(export, workspace.root)
    [file] = crowdvoice.status(workspace.root)["rows"]["files"]
    crowdvoice.release_quarantined(file["id"], workspace.root)
    status = crowdvoice.status(workspace.root)
    assert (status["healthy"], status["rows"]["rejected"]) == (True, {"not valid JSON": 24})


def test_files_that_overlap_count_once_in_a_report_with_no_workspace(tmp_path):
    rows, paths = (
        make_reviews(items=2).drop(columns="review_id"),
        [tmp_path / f"{x}.csv" for x in "ab"],
    )
    rows.to_csv(paths[0], index=False), rows[4:].to_csv(paths[1], index=False)
    page = crowdvoice.write_report(paths, tmp_path / "out", encoder="word2vec", rating_max=5)
    health = words(page.with_name("health.html"))
    assert ("Of 12 rows, 12 were analysed." in health, "8 read before" in health) == (True, True)


def test_a_report_with_no_workspace_keeps_its_salt_to_itself(tmp_path):
    rows, authors = make_reviews(items=1), []
    for name in ("first", "second"):
        page = crowdvoice.write_report(rows, tmp_path / name, encoder="word2vec", rating_max=5)
        authors.append(set(read_parquet(page.parent / "tables/reviews.parquet")["author_id"]))
    assert len(authors[0]) == 6
    assert authors[0].isdisjoint(authors[1])
