"""The worker processes, on stages that are shell commands."""

import psutil
import pytest

import crowdvoice
from crowdvoice.core.workspace import Workspace
from crowdvoice.flows.runtime import memory, stage_pool
from crowdvoice.flows.runtime.stage_pool import StagePool
from crowdvoice.flows.runtime.stage_worker import StageRequest
from tests.support import add, make_reviews
from tests.workspaces.support import reproduce, until


def test_a_worker_lasts_until_it_keeps_too_much(tmp_path, monkeypatch):
    workspace = Workspace(crowdvoice.init(tmp_path / "new"))
    workspace.graph.write_text("stages:\n  who:\n    cmd: echo $PPID >&2\n")
    pool, workers = StagePool(workspace, {}), []
    try:
        result = pool.run(StageRequest(stage="who"), workers.append)
        monkeypatch.setattr(stage_pool, "MOST_KEPT_BYTES", 0)
        for _ in range(2):
            pool.run(StageRequest(stage="who"), workers.append)
    finally:
        pool.halt()
    assert workers[0] == workers[1] != workers[2]
    assert result.ending == "ran"
    assert result.cost.peak_bytes > 10**7


def living_workers(workspace):
    """Only children count: the shell that guards dvc.lock leaves the tree, and ends a bit later."""
    children = (x.as_dict(["pid", "cwd"]) for x in psutil.Process().children())
    return {x["pid"] for x in children if x["cwd"] == str(workspace.root)}


def test_the_last_stage_gets_the_latest_worker_and_the_others_end(tmp_path):
    workspace = Workspace(crowdvoice.init(tmp_path / "new"))
    workspace.graph.write_text("stages:\n  who:\n    cmd: echo $PPID >&2\n")
    pool, workers = StagePool(workspace, {}), []

    try:
        pool.warm_up()
        # While the first worker is busy, a second one starts.
        pool.run(StageRequest(stage="who"), lambda line: (workers.append(line), pool.warm_up()))
        before = living_workers(workspace)
        pool.keep_one()
        pool.run(StageRequest(stage="who"), workers.append)
        after = living_workers(workspace)
    finally:
        pool.halt()
    assert workers[0] == workers[1]
    assert len(before) == 2
    assert after == {int(workers[0])}


def test_a_stage_runs_only_when_it_is_stale_and_its_own_failure_is_named(tmp_path):
    workspace = Workspace(crowdvoice.init(tmp_path / "new"))
    workspace.graph.write_text("stages:\n  look:\n    cmd: grep -q good notes\n    deps: [notes]\n")
    results = []
    for text in ("good", None, "bad"):
        if text:
            (workspace.root / "notes").write_text(text)
        results.append(reproduce(workspace, "look"))
    assert [each.ending for each in results] == ["ran", "fresh", "failed"]
    assert results[-1].message == "failed to run: grep -q good notes, exited with 1"


def test_a_stage_that_is_likely_stale_still_runs_only_if_it_is(tmp_path):
    workspace = Workspace(crowdvoice.init(tmp_path / "new"))
    add(workspace, make_reviews(items=1))
    results = [reproduce(workspace, "collect", is_likely_stale=True) for _ in range(2)]
    assert [each.ending for each in results] == ["ran", "fresh"]


def test_a_survey_lists_the_stale_stages_only_after_a_fresh_one(tmp_path):
    workspace = Workspace(crowdvoice.init(tmp_path / "new"))
    stages = (f"  {x}: {{cmd: 'true', deps: [{x}.txt]}}\n" for x in ("a", "b", "c"))
    workspace.graph.write_text("stages:\n" + "".join(stages))
    for name in "abc":
        (workspace.root / f"{name}.txt").write_text("old")
        assert reproduce(workspace, name, surveys=True).stale is None
    (workspace.root / "c.txt").write_text("newer")
    assert reproduce(workspace, "a").stale is None
    assert reproduce(workspace, "a", surveys=True).stale == ["c"]


def test_a_kill_while_dvc_lock_is_half_written_leaves_it_whole(tmp_path):
    """The command stands for DVC, which empties the file before it writes it."""
    workspace = Workspace(crowdvoice.init(tmp_path / "new"))
    cut = "echo stages > dvc.lock && kill -9 $PPID"
    workspace.graph.write_text(f"stages:\n  good: {{cmd: 'true'}}\n  cut: {{cmd: '{cut}'}}\n")
    pool = StagePool(workspace, {})
    try:
        pool.run(StageRequest(stage="good"), print)
        before = workspace.lock_file.read_text()
        assert "died (-9)" in pool.run(StageRequest(stage="cut"), print).message
    finally:
        pool.halt()
    assert "good" in before
    until(lambda: workspace.lock_file.read_text() == before)


@pytest.mark.skipif(not memory.OWN_PROCESS.exists(), reason="only Linux resets a peak")
def test_a_peak_counts_from_its_reset():
    block = b"x" * 10**8
    del block
    with_block = memory.peak_bytes()
    memory.reset_peak()
    assert memory.peak_bytes() < with_block - 10**8 / 2
