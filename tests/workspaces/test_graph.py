"""The dvc.yaml that `init` writes, and the flow's reading of it through DVC's internals."""

import pytest

import crowdvoice
from crowdvoice import UserError
from crowdvoice.core.workspace import Workspace
from crowdvoice.flows.dvc_graph import DvcGraph
from crowdvoice.tasks import graph
from crowdvoice.tasks.settings import read_yaml
from tests.support import contents


@pytest.fixture
def made(tmp_path):
    return Workspace(crowdvoice.init(tmp_path / "new"))


def test_the_plan_is_the_target_and_all_it_needs_in_order(made):
    plan = DvcGraph(made).plan(["train@digest"])
    assert list(plan) == ["collect", "check", "prepare", "snapshot", "embed", "train@digest"]
    assert plan["train@digest"] == ["embed", "snapshot"]
    with pytest.raises(UserError, match=r"no stage 'prepair'\. Did you mean 'prepare'"):
        DvcGraph(made).plan(["prepair"])


def test_a_release_changes_the_hashes_of_the_stages_whose_code_it_changed(made, monkeypatch):
    before, code_hash = read_yaml(made.root / graph.CODE_FILE), graph.code_hash
    monkeypatch.setattr(
        graph, "code_hash", lambda *paths: code_hash(*paths) + "x" * ("tasks/embed.py" in paths)
    )
    graph.refresh_graph(made)
    after = read_yaml(made.root / graph.CODE_FILE)
    assert [stage for stage in before if before[stage] != after[stage]] == ["embed"]


@pytest.mark.parametrize("is_edited", [False, True])
def test_a_releases_graph_replaces_only_an_unedited_one(made, monkeypatch, caplog, is_edited):
    text, hashes = graph._installed_graph()
    if is_edited:
        made.graph.write_text(text + "# mine\n")
    monkeypatch.setattr(graph, "_installed_graph", lambda: (text + "# newer\n", hashes))
    graph.refresh_graph(made)
    assert made.graph.read_text().endswith("# mine\n" if is_edited else "# newer\n")
    assert ("has your edits" in caplog.text) == is_edited


@pytest.mark.parametrize("theirs", ["params.yaml", "data/raw/mine.csv"])
def test_init_overwrites_nothing(tmp_path, theirs):
    (tmp_path / theirs).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / theirs).write_text("mine")
    with pytest.raises(UserError, match="would overwrite"):
        crowdvoice.init(tmp_path)
    assert contents(tmp_path) == {tmp_path / theirs: b"mine"}
