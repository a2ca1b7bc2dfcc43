"""The dvc.yaml that `init` writes, and the flow's reading of it."""

from copy import deepcopy
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import crowdvoice
from crowdvoice import UserError
from crowdvoice.config.params import read_yaml
from crowdvoice.core.workspace import Workspace
from crowdvoice.flows.plan import plan_stages
from crowdvoice.models.catalogue import CAPABILITIES
from crowdvoice.tasks.maintenance import dvc_yaml as graph
from crowdvoice.tasks.maintenance.dvc_yaml import merge
from crowdvoice.tasks.maintenance.upgrade import upgrade
from crowdvoice.tasks.stages import CAPABILITY_STAGES
from crowdvoice.tasks.storage import code_hashes
from tests.support import contents, unordered


@pytest.fixture
def made(tmp_path):
    return Workspace(crowdvoice.init(tmp_path / "new"))


def test_the_plan_is_the_target_and_all_it_needs_in_order(made):
    plan = plan_stages(made, ["train@digest"])
    stages = "train", "evaluate", "promote"
    needed = [f"{stage}@{name}" for name in ("opinions", "themes") for stage in stages]
    assert list(plan) == [
        "collect",
        "check",
        "prepare",
        "snapshot",
        "embed",
        *needed,
        "train@digest",
    ]
    assert plan["train@digest"] == ["embed", "promote@themes"]
    with pytest.raises(UserError, match=r"no stage 'prepair'\. Did you mean 'prepare'"):
        plan_stages(made, ["prepair"])


def changed_by(workspace, monkeypatch, edited=None, upgraded=None):
    """The entries of code.yaml that an edit of one source, or another library version, changes."""
    before, hash_files = read_yaml(workspace.root / graph.CODE_FILE), code_hashes.hash_files

    def with_edit(paths):
        return hash_files(paths) + "x" * any(edited and edited in str(path) for path in paths)

    monkeypatch.setattr(code_hashes, "hash_files", with_edit)
    monkeypatch.setattr(code_hashes, "version", lambda x: "0" if x == upgraded else version(x))
    monkeypatch.setattr(graph, "code_hash", code_hashes.code_hash.__wrapped__)
    upgrade(workspace)
    after = read_yaml(workspace.root / graph.CODE_FILE)
    return {stage for stage in before if before[stage] != after[stage]}


def stages_of(*capabilities):
    return {f"{stage}_{name}" for stage in CAPABILITY_STAGES for name in capabilities}


@pytest.mark.parametrize(
    ("change", "stale"),
    [
        ({"edited": "tasks/embed.py"}, {"embed"}),
        ({"edited": "models/suggest/"}, stages_of("suggest")),
        ({"edited": "models/sentiment/"}, stages_of("sentiment", "headline")),
        ({"upgraded": "sentencex"}, {"prepare"}),
        ({"upgraded": "torch"}, {"embed", *stages_of(*CAPABILITIES)}),
    ],
)
def test_a_stage_depends_on_its_own_code_and_libraries(made, monkeypatch, change, stale):
    assert changed_by(made, monkeypatch, **change) == stale


@pytest.mark.parametrize("name", CAPABILITIES)
def test_dvc_yaml_names_all_the_code_of_a_capability(name):
    released = read_yaml(Path(str(files("crowdvoice.tasks"))) / "graph.yaml")
    uses = released["vars"][0]["capabilities"][name]["uses"]
    for stage in CAPABILITY_STAGES:
        deps = {f"models/{name}", uses, *released["stages"][stage]["do"]["deps"]}
        assert deps >= set(code_hashes.capability_code(CAPABILITIES[name]))


def test_a_releases_changes_reach_dvc_yaml_and_the_owners_edits_stay(made, monkeypatch):
    text, hashes = graph._installed_graph()
    own_stage = "  # To the warehouse.\n  load:\n    cmd: ./load.sh\n    deps: [data/insights]\n"
    edited = text.replace("      rank: {needs: data/snapshot, model: data/snapshot}\n", "")
    made.graph.write_text(edited.replace("  embed:\n", "  embed:\n    frozen: true\n") + own_stage)
    newer = text.replace("[data/checks/accepted.json]", "[data/checks]")
    newer = newer.replace("      digest: {", "      tags: {needs: data/snapshot}\n      digest: {")
    monkeypatch.setattr(graph, "_installed_graph", lambda: (newer, hashes))
    upgrade(made)
    merged = read_yaml(made.graph)
    assert merged["stages"]["prepare"]["deps"] == ["data/checks"]
    assert {"tags", "rank"} & set(merged["vars"][0]["capabilities"]) == {"tags"}
    assert merged["stages"]["embed"]["frozen"]
    assert own_stage in made.graph.read_text()


NAMES = st.sampled_from("abcd")
GRAPHS = st.recursive(
    st.integers(0, 2) | st.lists(NAMES, unique=True).map(sorted),
    lambda inner: st.dictionaries(NAMES, inner),
)


@given(GRAPHS, GRAPHS)
def test_a_merge_gives_the_one_side_that_changed(base, changed):
    assert merge(base, deepcopy(changed), base) == changed
    assert unordered(merge(base, deepcopy(base), changed)) == changed
    assert unordered(merge(base, deepcopy(changed), changed)) == changed


@pytest.mark.parametrize("theirs", ["params.yaml", "data/raw/mine.csv"])
def test_init_overwrites_nothing(tmp_path, theirs):
    (tmp_path / theirs).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / theirs).write_text("mine")
    with pytest.raises(UserError, match="would overwrite"):
        crowdvoice.init(tmp_path)
    assert contents(tmp_path) == {tmp_path / theirs: b"mine"}
