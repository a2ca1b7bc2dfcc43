"""The worker processes, on stages that are shell commands."""

import pytest

import crowdvoice
from crowdvoice.core.workspace import Workspace
from crowdvoice.flows.runtime import memory, stage_pool
from crowdvoice.flows.runtime.stage_pool import StagePool
from crowdvoice.flows.runtime.stage_worker import Order, obey


def test_a_worker_lasts_until_it_keeps_too_much(tmp_path, monkeypatch):
    workspace = Workspace(crowdvoice.init(tmp_path / "new"))
    workspace.graph.write_text("stages:\n  who:\n    cmd: echo $PPID >&2\n")
    pool, workers = StagePool(workspace, {}), []
    try:
        verdict = pool.run(Order(stage="who"), workers.append)
        monkeypatch.setattr(stage_pool, "MOST_KEPT_BYTES", 0)
        for _ in range(2):
            pool.run(Order(stage="who"), workers.append)
    finally:
        pool.halt()
    assert workers[0] == workers[1] != workers[2]
    assert verdict.ending == "ran"
    assert verdict.cost.peak_bytes > 10**7


def test_a_dependency_is_hashed_again_after_the_command_and_for_each_order(tmp_path, monkeypatch):
    workspace = Workspace(crowdvoice.init(tmp_path / "new"))
    workspace.graph.write_text("stages:\n  grow:\n    cmd: echo more >> notes\n    deps: [notes]\n")
    monkeypatch.chdir(workspace.root)
    endings = []
    for text in ("first", None, "second"):
        if text:
            (workspace.root / "notes").write_text(text)
        endings.append(obey(workspace, Order(stage="grow")).ending)
    assert endings == ["ran", "fresh", "ran"]


@pytest.mark.skipif(not memory.OWN_PROCESS.exists(), reason="only Linux resets a peak")
def test_a_peak_counts_from_its_reset():
    block = b"x" * 10**8
    del block
    with_block = memory.peak_bytes()
    memory.reset_peak()
    assert memory.peak_bytes() < with_block - 10**8 / 2
