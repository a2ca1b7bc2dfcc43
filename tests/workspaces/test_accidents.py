"""Ways in which DVC alone drops rows, or meets another command. With real git and DVC."""

import shutil

import pytest

import crowdvoice
from crowdvoice.core.parquet import read_parquet
from crowdvoice.core.workspace import Workspace
from tests.support import add, make_reviews
from tests.workspaces.support import add_remote, dvc, reproduce, small_workspace, started, until

FIRST, SECOND = make_reviews(items=2), make_reviews(items=1, seed=1)
GIT = "git", "-c", "user.name=test", "-c", "user.email=test@example.org"
pytestmark = pytest.mark.xdist_group("accidents")


@pytest.fixture(scope="module")
def pushed(tmp_path_factory, shell):
    """A workspace whose first batch is collected, committed and pushed."""
    folder = tmp_path_factory.mktemp("pushed")
    workspace = small_workspace(folder / "workspace", sources=[])
    add_remote(workspace, folder / "remote")
    collect(workspace, FIRST)
    dvc(workspace, "push", targets=["collect"])
    shell(workspace.root, *GIT, "add", "--all")
    shell(workspace.root, *GIT, "commit", "--message", "first batch")
    return workspace.root


@pytest.fixture(scope="module")
def gone_back(pushed, shell):
    """A copy that collected a second batch, and then checked out the first one's lock."""
    workspace = Workspace(shutil.copytree(pushed, pushed.with_name("gone back")))
    collect(workspace, SECOND)
    shell(workspace.root, *GIT, "checkout", "dvc.lock")
    return workspace.root


def collect(workspace, batch):
    add(workspace, batch)
    assert reproduce(workspace, "collect").ending == "ran"


def collected_ids(workspace):
    parts = workspace.raw.glob("reviews/*.parquet")
    return sorted(id_ for part in parts for id_ in read_parquet(part)["review_id"].to_pylist())


def ids(*batches):
    return sorted(id_ for batch in batches for id_ in batch["review_id"])


@pytest.mark.parametrize("accident", ["checkout", "pull"])
def test_going_back_to_an_older_lock_loses_no_review(gone_back, tmp_path, shell, accident):
    workspace = Workspace(shutil.copytree(gone_back, tmp_path / "copy"))
    dvc(workspace, accident, targets=["collect"], force=True)
    assert collected_ids(workspace) == ids(FIRST)

    shell(workspace.root, "dvc", "repro", "collect")
    assert collected_ids(workspace) == ids(FIRST, SECOND)


def test_an_unpulled_clone_is_refused_until_it_is_pulled(pushed, tmp_path, shell):
    shell(tmp_path, *GIT, "clone", pushed, "clone")
    clone = Workspace(tmp_path / "clone")
    shutil.copytree(Workspace(pushed).local, clone.local)
    add(clone, SECOND)
    lock = (clone.root / "dvc.lock").read_text()
    assert "dvc pull" in shell(clone.root, "dvc", "repro", "collect", succeeds=False)
    with pytest.raises(crowdvoice.UserError, match="dvc pull"):
        crowdvoice.run(clone.root)
    assert (clone.root / "dvc.lock").read_text() == lock

    dvc(clone, "pull", targets=["collect"])
    shell(clone.root, "dvc", "repro", "collect")
    assert collected_ids(clone) == ids(FIRST, SECOND)


def test_no_command_gets_in_between_the_stages_of_a_repro(pushed, tmp_path, monkeypatch):
    workspace = Workspace(shutil.copytree(pushed, tmp_path / "copy"))
    pause = "  pause:\n    cmd: touch paused && sleep 600\n    deps: [data/raw]\n"
    workspace.graph.write_text(workspace.graph.read_text() + pause)
    add(workspace, SECOND)
    monkeypatch.setattr("crowdvoice.core.workspace.LOCK_WAIT_SECONDS", 0)
    # As under cron. Unlike bash, Debian's sh stays between DVC and a stage's command.
    with started(workspace.root, tmp_path / "log", "dvc", "repro", "pause", SHELL="/bin/sh"):
        until((workspace.root / "paused").exists, tmp_path / "log")
        with pytest.raises(crowdvoice.UserError, match="Another command is writing"):
            add(workspace, FIRST)
    assert add(workspace, FIRST)[0].known == len(FIRST)
