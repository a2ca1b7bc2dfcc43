"""A workspace of each format that was ever released opens whole, and a newer one is refused."""

import subprocess
import tarfile
from pathlib import Path

import pytest

import crowdvoice
from crowdvoice import UserError
from crowdvoice.config.params import load_settings, read_yaml
from crowdvoice.core.files import FORMAT_VERSION
from crowdvoice.core.workspace import Workspace
from crowdvoice.flows.plan import plan_stages
from crowdvoice.tasks.maintenance import dvc_yaml as graph
from crowdvoice.tasks.maintenance.upgrade import upgrade
from tests.formats.make_workspace import OWN_STAGE, PARAMS
from tests.support import add, contents, make_reviews, published, run_stages, unordered

STORED_CAPABILITIES = ["sentiment", "rank", "themes", "digest", "headline", "suggest"]


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
def stored(request, tmp_path):
    with tarfile.open(Path(__file__).with_name(f"{request.param}.tar.xz")) as archive:
        archive.extractall(tmp_path / "stored", filter="data")
    subprocess.run(["git", "init", "--quiet", tmp_path / "stored"], check=True)
    return Workspace.open(tmp_path / "stored")


def test_its_rows_records_and_champions_are_all_there(stored):
    status = crowdvoice.status(stored.root)
    rows = status["rows"]
    assert (rows["stored"], rows["prepared"], rows["quarantined"]) == (125, 119, 6)
    assert (status["last_run"]["state"], status["healthy"]) == ("succeeded", True)
    assert status["capabilities"]["digest"]["is_held"]
    for name in STORED_CAPABILITIES:
        answer = getattr(crowdvoice, name)(make_reviews(items=2), workspace=stored.root)
        assert len(answer) > 0
        columns = list(published(stored, name).columns)
        assert list(answer.columns)[: len(columns)] == columns


def test_it_is_brought_up_to_date_with_its_settings_kept_and_runs_on(stored):
    before, held = published(stored, "reviews"), published(stored, "digest")
    upgrade(stored)
    released = read_yaml(stored.root / graph.RELEASED_GRAPH)
    upgraded = read_yaml(stored.graph)
    assert (stored.root / graph.RELEASED_GRAPH).read_text() == graph._installed_graph()[0]
    for name, stage in released["stages"].items():
        assert unordered(upgraded["stages"][name]) == unordered(stage)
    assert list(plan_stages(stored))[-2:] == ["publish", "load"]
    assert OWN_STAGE in stored.graph.read_text()
    assert stored.params.read_text().startswith(PARAMS)
    assert load_settings(stored.params).pipeline.schedules.refresh == "15 7 * * *"

    [report] = add(stored, make_reviews())
    assert (report.added, report.known, report.forgotten) == (0, 47, 1)
    run_stages(stored, capabilities=["digest"])
    assert published(stored, "reviews").equals(before)
    assert published(stored, "digest")["item_id"].equals(held["item_id"])
    assert crowdvoice.status(stored.root)["capabilities"]["digest"]["champion"] == "balanced"


def test_a_dry_run_of_forget_does_not_migrate_it(stored):
    before = contents(stored.journal, stored.raw)
    assert crowdvoice.forget(stored.root, review="gadgets-0-0-1", dry_run=True).rows == 1
    assert contents(stored.journal, stored.raw) == before


def test_a_newer_format_is_refused_untouched(stored):
    stored.format_file.write_text(f'{{"format_version": {FORMAT_VERSION + 1}}}')
    before = contents(stored.root)
    for command in (crowdvoice.run, crowdvoice.status, crowdvoice.prune, crowdvoice.serve):
        with pytest.raises(UserError, match=r"has format version \d+.*Upgrade crowdvoice"):
            command(stored.root)
    assert contents(stored.root) == before
