"""Runs are killed at seeded random moments. The next must publish what an undisturbed run does.

`make faults` kills 20, and `make test` one. If FAULT_DISK names a folder on a small file system of
its own, runs also meet a full disk there.
"""

import json
import os
import random
import re
import shutil
import sqlite3
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import psutil
import pyarrow.parquet as pq
import pytest

import crowdvoice
from crowdvoice.config.params import load_settings
from crowdvoice.core.files import read_json
from crowdvoice.core.workspace import Workspace
from crowdvoice.crawlers.runner import crawl_sources
from crowdvoice.flows.monitoring.records import RunRecord
from crowdvoice.flows.plan import plan_stages
from crowdvoice.tasks.connections.inbox import import_inbox
from tests.crawlers.loopback import stored_ids
from tests.support import add, make_reviews, published, run_stages
from tests.workspaces.support import (
    are_dead,
    deliver,
    descendants,
    dvc,
    kill,
    small_workspace,
    started,
    until,
)

KILLS = int(os.environ.get("FAULT_KILLS", "1"))
DISK = os.environ.get("FAULT_DISK")
SEED = os.environ.get("FAULT_SEED", "0")
CAPABILITIES = ("digest", "rank", "sentiment", "themes") if KILLS > 1 else ("rank",)
SOURCE = {"spider": "amazon", "urls": ["sample:/product-reviews/B0SAMPLE02?sortBy=recent"]}
# Whom the signal hits, given the command's process.
VICTIMS = {
    "every process": lambda command: [*descendants(command), command],
    "the command": lambda command: [command],
    "the flow": lambda command: descendants(command, "crowdvoice.flows run"),
    "a stage": lambda command: descendants(command, "stage_worker")[:1],
}


@pytest.fixture(scope="module")
def run_to_end(shell):
    """The short test saves two servers' starts, and runs the stages in its own process."""

    def run(workspace, crawl):
        if KILLS > 1 or DISK:
            shell(workspace.root, "crowdvoice", "run", *["--no-crawl"] * (not crawl))
            return
        settings = load_settings(workspace.params).pipeline
        crawl_sources(workspace, settings.sources if crawl else [])
        list(import_inbox(workspace, *settings.inboxes))
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("CROWDVOICE_NO_CRAWL", "1")
            run_stages(workspace, capabilities=CAPABILITIES)

    return run


@pytest.fixture(scope="module")
def before(tmp_path_factory, run_to_end):
    """It has published once, and has enough waiting in a site and an inbox to train again."""
    folder = tmp_path_factory.mktemp("faults") / "before"
    workspace = small_workspace(folder, CAPABILITIES, sources=[SOURCE], history={"commit": True})
    add(workspace, make_reviews())
    run_to_end(workspace, crawl=False)
    deliver(workspace, "new", make_reviews(seed=1, domain="toys"))
    return workspace


@pytest.fixture(scope="module")
def undisturbed(before, run_to_end):
    workspace = Workspace(shutil.copytree(before.root, before.root.with_name("undisturbed")))
    run_to_end(workspace, crawl=True)
    return workspace


def table_names(workspace):
    return sorted(path.stem for path in workspace.insights.glob("*.parquet"))


def assert_whole(workspace, like):
    """All the tables are there, and are from the data that the manifest names."""
    assert table_names(workspace) == table_names(like)
    data = read_json(workspace.insights / "manifest.json")["data"]["hash"]
    for path in workspace.insights.glob("*.parquet"):
        made_from = pq.read_table(path).schema.metadata[b"crowdvoice.provenance"]
        assert json.loads(made_from)["data"] == data
    assert workspace.report.read_text().rstrip().endswith("</html>")


def kill_a_run(workspace, victims, after, seconds, log):
    """Some seconds after a step has spoken. Says whether that was before the run's end."""
    log.unlink(missing_ok=True)
    with started(workspace.root, log, "crowdvoice", "run") as command:
        until(lambda: re.search(f"^{after}", log.read_text(), re.M), log, pause=0.01)
        with suppress(psutil.TimeoutExpired):
            command.wait(seconds)
        doomed = until(lambda: command.poll() is not None or victims(command))
        if command.poll() is not None:
            return False
        processes = descendants(command)
        kill(*doomed)
        command.wait()
    until(lambda: are_dead(processes))
    return True


@pytest.mark.long
@pytest.mark.parametrize("number", range(KILLS))
def test_the_run_after_a_kill_publishes_what_an_undisturbed_one_does(
    before, undisturbed, shell, tmp_path, number
):
    victim, draw = list(VICTIMS)[number % len(VICTIMS)], random.Random(f"{SEED} {number}")
    # By the steps and not by the clock, so that the kills cover the whole run on any machine.
    steps = ["", "crawl", "inbox", *plan_stages(before)]
    after = steps[int((number + draw.random()) / KILLS * len(steps))]
    seconds = draw.uniform(0, 1 if after else 10)
    workspace, log = Workspace(tmp_path / "killed"), tmp_path / "log"
    shutil.copytree(before.root, workspace.root)
    while not kill_a_run(workspace, VICTIMS[victim], after, seconds, log):
        seconds /= 2
        shutil.rmtree(workspace.root)
        shutil.copytree(before.root, workspace.root)
    assert_whole(workspace, like=before)
    if victim == "a stage":
        assert crowdvoice.status(workspace.root)["healthy"], log.read_text()
    assert_the_next_run_recovers(workspace, undisturbed, shell)


@pytest.mark.xdist_group("disk")
@pytest.mark.skipif(not DISK, reason="FAULT_DISK names no file system to fill")
@pytest.mark.parametrize("after", ["", "crawl ", "collect ", "embed ", "promote@", "score@rank"])
def test_the_run_after_a_full_disk_does_too(before, undisturbed, shell, tmp_path, after):
    assert shutil.disk_usage(DISK).total < 2**30, "this test fills FAULT_DISK"
    with TemporaryDirectory(dir=DISK) as folder:
        workspace = Workspace(shutil.copytree(before.root, Path(folder, "full")))
        log, filler = tmp_path / "log", Path(folder, "filler")
        with started(workspace.root, log, "crowdvoice", "run") as command:
            until(lambda: after in log.read_text(), log)
            with pytest.raises(OSError, match="No space"), filler.open("wb", buffering=0) as file:
                while True:
                    file.write(bytes(2**20))
            assert command.wait() == 1
        assert "is full" in log.read_text().splitlines()[-1], log.read_text()
        assert not crowdvoice.status(workspace.root)["healthy"]
        assert_whole(workspace, like=before)
        filler.unlink()
        assert_the_next_run_recovers(workspace, undisturbed, shell)


def tasks_ended_in_prefect(workspace, record):
    query = "SELECT name FROM task_run WHERE flow_run_id = ? AND state_type = 'COMPLETED'"
    with closing(sqlite3.connect(workspace.local / "prefect" / "prefect.db")) as database:
        return [name for (name,) in database.execute(query, [record.flow_run])]


def assert_the_next_run_recovers(workspace, undisturbed, shell):
    shell(workspace.root, "crowdvoice", "run")
    record = RunRecord.find(workspace)
    assert set(record.costs) == {name for name, state in record.stages.items() if state == "ran"}
    assert set(tasks_ended_in_prefect(workspace, record)) >= set(record.stages)
    assert_whole(workspace, like=undisturbed)
    assert stored_ids(workspace) == stored_ids(undisturbed)
    for name in table_names(workspace):
        tables = (published(each, name) for each in (workspace, undisturbed))
        pd.testing.assert_frame_equal(
            *(table.drop(columns="collected_at", errors="ignore") for table in tables)
        )
    assert crowdvoice.status(workspace.root)["healthy"]
    assert dvc(workspace, "status") == {}
    assert shell(workspace.root, "git", "status", "--short") == "?? inbox/\n"
