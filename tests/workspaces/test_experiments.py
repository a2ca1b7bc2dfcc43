"""`dvc exp run`, with real git and DVC, leaves the live workspace as it is."""

import shutil

import pytest
from dvc.repo import Repo

from crowdvoice import UserError
from crowdvoice.core.files import read_json
from crowdvoice.core.workspace import Workspace
from crowdvoice.flows.plan import plan_stages
from crowdvoice.store.tombstones import Tombstones
from crowdvoice.tasks.maintenance.git_history import commit_run
from crowdvoice.tasks.maintenance.upgrade import upgrade
from crowdvoice.tasks.stages import run_stage
from tests.support import add, contents, make_reviews
from tests.workspaces.support import reproduce, small_workspace

pytestmark = pytest.mark.xdist_group("experiments")


def run(workspace, stages, failing=None):
    for stage in stages:
        failure = "It died." if stage == failing else None
        assert reproduce(workspace, stage, force=bool(failure), failure=failure).is_good


def live_files(workspace):
    folders = workspace.insights, workspace.report.parent, workspace.registry(""), workspace.journal
    return contents(*folders), workspace.params.read_bytes()


@pytest.fixture(scope="module")
def committed(tmp_path_factory):
    workspace = small_workspace(tmp_path_factory.mktemp("experiments") / "live", sources=[])
    upgrade(workspace)
    add(workspace, make_reviews())
    run(workspace, plan_stages(workspace))
    commit_run(workspace, "first")
    return workspace


@pytest.fixture
def live(committed, tmp_path):
    return Workspace(shutil.copytree(committed.root, tmp_path / "live"))


def test_an_experiment_in_a_copy_is_published_there_and_changes_nothing_live(live, shell):
    before = live_files(live)
    shell(live.root, "dvc", "exp", "run", "--temp", "--name", "years", "-S", "report.period=year")
    assert live_files(live) == before
    Repo.get(str(live.root), "data/insights/manifest.json", str(live.root / "tried"), rev="years")
    assert read_json(live.root / "tried")["settings"]["report"]["period"] == "year"


@pytest.mark.long
def test_an_experiment_in_place_is_refused_and_its_settings_are_taken_back(live, shell):
    # Git lacks this setting, and dvc.lock lacks what a failed run published.
    live.params.write_text(
        live.params.read_text().replace("periods_before: 6", "periods_before: 5")
    )
    assert "periods_before: 5" in live.params.read_text()
    run(live, list(plan_stages(live))[-5:], failing="train@rank")
    before = live_files(live)
    printed = shell(live.root, "dvc", "exp", "run", "-S", "rank.methods=[length]", succeeds=False)
    assert "dvc exp run --temp" in printed
    assert live_files(live) == before


def test_a_copy_that_lacks_the_tombstones_is_refused(committed, live, monkeypatch):
    Tombstones(forgettings=1).save(live)
    monkeypatch.setenv("DVC_EXP_BASELINE_REV", "0" * 40)
    monkeypatch.setenv("DVC_ROOT", str(live.root))
    with pytest.raises(UserError, match=r"lacks journal/requests/tombstones\.json.*git add"):
        run_stage(committed, "train", "rank")
