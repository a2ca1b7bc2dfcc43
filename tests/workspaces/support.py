"""Real processes: small workspaces for them, and ways to start, watch and kill them."""

import os
import re
import socket
import subprocess
import sysconfig
import time
from contextlib import chdir, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import pytest

import crowdvoice
from crowdvoice.core.workspace import Workspace
from crowdvoice.flows.runtime import stage_worker
from crowdvoice.flows.runtime.stage_worker import StageRequest
from crowdvoice.tasks.maintenance.dvc_adapter import open_repo
from tests.support import configure, with_their_needs

PATIENCE_SECONDS = 180


def environment(**variables):
    """As in an activated environment. A developer's own server and receivers get nothing."""
    theirs = ("PREFECT_", "CROWDVOICE_")
    own = {name: value for name, value in os.environ.items() if not name.startswith(theirs)}
    path = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    return {**own, "PATH": path, **variables}


def small_workspace(folder, capabilities=("rank",), **sections):
    """With an inbox, and only these capabilities. Rank needs no other, so it has fewest stages."""
    workspace = Workspace(crowdvoice.init(folder))
    (folder / "inbox").mkdir()
    inboxes = [{"folder": "inbox", "rating_max": 5, "settle_seconds": 0}]
    shrink(workspace, capabilities, inboxes=inboxes, retries={"seconds": 0}, **sections)
    return workspace


def shrink(workspace, capabilities, **sections):
    others = rf"^ +(?!{'|'.join(with_their_needs(capabilities))})\w+: {{needs.*\n"
    workspace.graph.write_text(re.sub(others, "", workspace.graph.read_text(), flags=re.M))
    configure(workspace, **sections)


def add_remote(workspace, folder):
    with open_repo(workspace) as repo, repo.config.edit() as config:
        config["remote"]["store"], config["core"]["remote"] = {"url": str(folder)}, "store"


def dvc(workspace, command, **options):
    """In this process, which saves DVC's start."""
    with chdir(workspace.root), open_repo(workspace) as repo:
        return getattr(repo, command)(**options)


def reproduce(workspace, stage, **request):
    """As a run's worker does, but in this process."""
    with (
        chdir(workspace.root),
        TemporaryDirectory() as sockets,
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setenv("PATH", environment()["PATH"])
        return stage_worker.reproduce(
            workspace, StageRequest(stage=stage, **request), Path(sockets)
        )


def deliver(workspace, name, rows):
    rows.to_csv(workspace.root / "inbox" / ".aside", index=False)
    (workspace.root / "inbox" / ".aside").rename(workspace.root / "inbox" / f"{name}.csv")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def started(folder, log, *command, **variables):
    with log.open("a") as output:
        process = psutil.Popen(
            list(map(str, command)),
            cwd=folder,
            env=environment(**variables),
            stdout=output,
            stderr=subprocess.STDOUT,
        )
    try:
        yield process
    finally:
        if process.poll() is None:
            kill(*descendants(process), process)
        process.wait()


def descendants(process, naming=""):
    found = []
    with suppress(psutil.NoSuchProcess):
        for child in process.children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                found += [child] * (naming in " ".join(child.cmdline()))
    return found


def kill(*processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()


def are_dead(processes):
    def is_alive(process):
        with suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    return not any(map(is_alive, processes))


def until(condition, log=None, pause=0.2):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := condition()):
        assert time.monotonic() < deadline, log and log.read_text()[-5000:]
        time.sleep(pause)
    return found
