import json

import pandas as pd
import pytest

import crowdvoice
from tests.support import CHINESE, add, configure, make_reviews, published, run_stages


@pytest.mark.parametrize(
    ("suffix", "read"),
    [
        ("parquet", pd.read_parquet),
        ("csv", pd.read_csv),
        ("jsonl", lambda path: pd.read_json(path, lines=True)),
    ],
)
def test_each_format_holds_what_the_function_returns(command, suffix, read):
    assert "rows: 3" in command(f"digest reviews.csv --words 20 --out out.{suffix}")
    written, returned = read(f"out.{suffix}"), crowdvoice.digest("reviews.csv", words=20)
    assert list(written["digest"]) == list(returned["digest"])
    spans = [json.loads(s) if suffix == "csv" else list(s) for s in written["sentences"]]
    assert spans == list(returned["sentences"])


def test_the_terminal_shows_text_as_text(command, tmp_path):
    (tmp_path / "odd.txt").write_text("[red]Loud[/red] \x1b[2J speaker :smile:\n")
    printed = command("digest odd.txt")
    assert "[red]Loud[/red]" in printed
    assert ":smile:" in printed
    assert "\x1b" not in printed


def test_a_dataframe_of_both_languages_gets_exact_spans():
    rows = pd.concat([make_reviews(items=2), make_reviews(items=2, domain="shop", words=CHINESE)])
    digests = crowdvoice.digest(rows, method="greedy", ratio=0.2, train=[make_reviews(seed=1)])
    texts = dict(zip(rows["review_id"], rows["text"], strict=True))
    assert list(digests["domain"]) == ["gadgets", "gadgets", "shop", "shop"]
    for digest, spans in zip(digests["digest"], digests["sentences"], strict=True):
        assert digest == " ".join(texts[s["review_id"]][s["start"] : s["end"]] for s in spans)


@pytest.mark.slow
def test_a_workspaces_champion_gives_what_the_pipeline_published(command, workspace):
    configure(workspace, digest={"champion": "centroid"})
    add(workspace, make_reviews())
    run_stages(workspace, capabilities=["digest"])
    digests = crowdvoice.digest(make_reviews(), workspace=workspace.root)
    assert list(digests["digest"]) == list(published(workspace, "digest")["digest"])

    printed = command("status -w workspace")
    assert "48 stored: 48 prepared" in printed
    assert "champion centroid: params.yaml names it" in printed
    assert "score: mean of ROUGE" in printed


def test_the_status_of_an_empty_workspace(command, workspace):
    assert "0 stored" in command("status -w workspace")
    status = json.loads(command("status -w workspace --json"))
    assert (status["last_run"], status["capabilities"]["digest"]["state"]) == (None, "not run")
