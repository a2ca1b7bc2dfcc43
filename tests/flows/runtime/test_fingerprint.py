"""A run is idle only while nothing that it would read has changed."""

from datetime import UTC, datetime

import pytest

import crowdvoice
from crowdvoice.flows.monitoring.records import RunRecord
from crowdvoice.flows.runtime.fingerprint import Fingerprint, run_if_idle
from tests.support import add, make_reviews

CHANGES = {
    "a setting": lambda root: (root / "params.yaml").write_text("seed: 1"),
    "a delivery": lambda root: (root / "linked" / "new.csv").write_text("text"),
    "a deleted output": lambda root: (root / "data" / "report" / "index.html").unlink(),
    "an import": lambda root: crowdvoice.import_files(make_reviews(seed=1), root),
}


@pytest.fixture
def finished(workspace):
    add(workspace, make_reviews(items=1))
    for folder in ("inbox", "linked", "data/report"):
        (workspace.root / folder).mkdir(parents=True)
    (workspace.root / "inbox" / "link").symlink_to(workspace.root / "linked")
    (workspace.root / "linked" / "back").symlink_to(workspace.root / "inbox")
    workspace.report.write_text("done")
    RunRecord(started=datetime.now(UTC), ended=datetime.now(UTC)).save(workspace)
    Fingerprint.take(workspace, ["data/report", "inbox"], {"publish": []}, True).save(workspace)
    return workspace


@pytest.mark.parametrize("change", CHANGES)
def test_any_change_is_work(finished, change):
    assert run_if_idle(finished, may_crawl=False).stages == {"publish": "fresh"}
    CHANGES[change](finished.root)
    assert run_if_idle(finished, may_crawl=False) is None


def test_so_are_a_source_to_crawl_and_a_run_that_failed(finished):
    assert run_if_idle(finished, may_crawl=True) is None
    failed = RunRecord.find(finished)
    failed.fail("push", "The remote is away.")
    failed.save(finished)
    assert run_if_idle(finished, may_crawl=False) is None
