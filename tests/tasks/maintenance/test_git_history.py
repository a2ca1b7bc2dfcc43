"""A run's commit and its push, with real git and a remote in a folder."""

import subprocess

import pytest

import crowdvoice
from crowdvoice import UserError
from crowdvoice.core.errors import TransientError
from crowdvoice.core.workspace import Workspace
from crowdvoice.tasks.maintenance.git_history import commit_run, push_commits
from tests.crawlers.loopback import stored_rows
from tests.support import add, make_reviews


def git(folder, *words):
    return subprocess.check_output(["git", *words], cwd=folder, text=True).splitlines()


@pytest.fixture
def shop(tmp_path):
    workspace = Workspace(crowdvoice.init(tmp_path / "shop"))
    (workspace.root / "secrets.env").write_text("TOKEN=1")
    git(workspace.root, "add", "secrets.env")
    commit_run(workspace, "first")
    return workspace


def test_each_commit_reaches_a_new_remote_without_the_owners_own_files(shop, tmp_path):
    remote = tmp_path / "remote"
    git(tmp_path, "init", "--quiet", "--bare", remote)
    git(shop.root, "remote", "add", "origin", remote)
    push_commits(shop)
    assert commit_run(shop, "nothing new") is None
    shop.params.write_text("seed: 1\n")
    commit_run(shop, "second")
    push_commits(shop)
    assert git(remote, "log", "--all", "--format=%s") == ["second", "first"]
    pushed = git(remote, "log", "--all", "--format=", "--name-only")
    assert ("journal/salt.sha256" in pushed, "secrets.env" in pushed) == (True, False)
    assert shop.salt_file.read_text().strip() not in "".join(git(remote, "log", "--all", "-p"))


def test_a_clone_imports_only_once_it_has_the_salt(shop, tmp_path, monkeypatch):
    git(tmp_path, "clone", "--quiet", shop.root, "clone")
    clone, rows = Workspace(tmp_path / "clone"), make_reviews(items=1)
    with pytest.raises(UserError, match=r"lacks the salt.*CROWDVOICE_SALT"):
        add(clone, rows)
    monkeypatch.setenv("CROWDVOICE_SALT", "a guess")
    with pytest.raises(UserError, match="another workspace's salt"):
        add(clone, rows)
    monkeypatch.setenv("CROWDVOICE_SALT", shop.salt_file.read_text())
    for workspace in (clone, shop):
        add(workspace, rows)
    assert stored_rows(clone)[0]["author_id"] == stored_rows(shop)[0]["author_id"]


def test_a_remote_that_is_away_is_tried_again_and_the_lack_of_one_is_not(shop, tmp_path):
    with pytest.raises(UserError, match="git remote add"):
        push_commits(shop)
    git(shop.root, "remote", "add", "origin", tmp_path / "unmounted")
    with pytest.raises(TransientError, match="unmounted"):
        push_commits(shop)
