"""All that crowdvoice asks of DVC: its commands, and the methods of `Repo` that mirror them."""

import fcntl
import json
import logging
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from crowdvoice.config.params import read_yaml
from crowdvoice.core.errors import RunFailedError, UserError
from crowdvoice.core.files import replacing
from crowdvoice.core.messages import without_credentials
from crowdvoice.core.workspace import Workspace

# By default DVC gives up on its own lock after three seconds.
WAIT = "--wait-for-lock"
CONFIG = {
    "core": {"analytics": False, "check_update": False},
    # With links, DVC would delete and remake each published file after every run.
    "cache": {"type": "copy"},
}
# It leaves our process tree, and puts $0 back as $1 unless a line arrives before the pipe closes.
RESTORER = 'exec 3<&0; (read line <&3 || mv -f "$0" "$1") &'
EMPTY_LOCK = b"schema: '2.0'\nstages: {}\n"


def initialise(workspace: Workspace) -> None:
    if not (workspace.root / ".dvc").exists():
        _repo_class().init(str(workspace.root)).close()
    with open_repo(workspace) as repo, repo.config.edit() as config:
        for section, values in CONFIG.items():
            config[section].update(values)


@contextmanager
def open_repo(workspace: Workspace) -> Iterator[Any]:
    from dvc.exceptions import DvcException

    try:
        with _repo_class()(str(workspace.root)) as repo:
            yield repo
    except DvcException as error:
        raise UserError(f"DVC cannot read {workspace.root}: {error}") from None


def _repo_class() -> Any:
    from dvc.repo import Repo

    logging.getLogger("dvc").setLevel(logging.WARNING)
    return Repo


def stage_graph(workspace: Workspace) -> dict[str, list[str]]:
    """Each stage of the workspace's own dvc.yaml, with the stages that it depends on."""
    chart = _command(workspace, "dag", "--mermaid")
    nodes = re.findall(r'(node\d+)\["(.*)"\]', chart)
    # Another file's stage has that file in its name.
    names = {node: name for node, name in nodes if not re.search(r"dvc\.yaml:|\.dvc$", name)}
    graph: dict[str, list[str]] = {name: [] for name in names.values()}
    for before, after in re.findall(r"(node\d+)-->(node\d+)", chart):
        if before in names and after in names:
            graph[names[after]].append(names[before])
    return graph


def is_up_to_date(workspace: Workspace) -> bool:
    return not json.loads(_command(workspace, "status", "--json"))


def stale_stages(workspace: Workspace) -> list[str] | None:
    """Asked in this process. None if DVC cannot tell, as when another command has its lock."""
    with suppress(UserError), open_repo(workspace) as repo:
        return list(repo.status())
    return None


def push(workspace: Workspace) -> str:
    return _command(workspace, "push", "--no-run-cache")


def _command(workspace: Workspace, *words: str) -> str:
    done = subprocess.run(
        [sys.executable, "-P", "-m", "dvc", WAIT, *words],
        cwd=workspace.root,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
    )
    if done.returncode:
        said = " ".join((done.stderr or done.stdout).split()).removeprefix("ERROR: ")
        raise UserError(without_credentials(f"`dvc {words[0]}` failed in {workspace.root}: {said}"))
    return done.stdout.strip()


def locked_stages(workspace: Workspace) -> dict[str, Any]:
    """What dvc.lock says of each stage."""
    return (
        dict(read_yaml(workspace.lock_file).get("stages", {}))
        if workspace.lock_file.exists()
        else {}
    )


def watched_paths(workspace: Workspace) -> list[str]:
    """Every dependency, file of parameters and output that dvc.lock names."""
    stages = locked_stages(workspace).values()
    entries = (x for stage in stages for kind in ("deps", "outs") for x in stage.get(kind, []))
    files = (name for stage in stages for name in stage.get("params", {}))
    return sorted({*(entry["path"] for entry in entries), *files})


def remote_names(workspace: Workspace) -> list[str]:
    with open_repo(workspace) as repo:
        return list(repo.config["remote"])


def cache_folder(workspace: Workspace) -> Path:
    with open_repo(workspace) as repo:
        return Path(repo.config["cache"].get("dir") or workspace.root / ".dvc" / "cache")


def cached_listing(workspace: Workspace, md5: str) -> list[Path] | None:
    """The files of a folder that DVC has versioned, if its cache still has the list."""
    path = cache_folder(workspace) / "files" / "md5" / md5[:2] / md5[2:]
    if not path.exists():
        return None
    return [Path(entry["relpath"]) for entry in json.loads(path.read_bytes())]


def collect_garbage(workspace: Workspace, commits: int) -> None:
    """Keeps the current data, and that of the last commits."""
    with open_repo(workspace) as repo:
        repo.gc(workspace=True, force=True, **{"rev": "HEAD", "num": commits} if commits else {})
    # The run cache only points at data, and DVC never trims it.
    shutil.rmtree(cache_folder(workspace) / "runs", ignore_errors=True)


def recover(workspace: Workspace) -> None:
    """After a power cut or a full disk. Hold the workspace lock."""
    if _backup_of(workspace).exists():
        _backup_of(workspace).replace(workspace.lock_file)
    # It may be half written, or name a reused process id. DVC's own message says to delete it.
    (workspace.root / ".dvc" / "tmp" / "rwlock").unlink(missing_ok=True)


class Reproducer(logging.Handler):
    """Runs DVC's commands in this process, whose current folder is the workspace.

    DVC rewrites dvc.lock in place, so a kill would leave half of it. Reproducers therefore take
    turns, and each turn has a copy of the file, and a process that puts it back after a kill.
    """

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(logging.ERROR)
        self._workspace, self._turn = workspace, ExitStack()
        self._errors: list[BaseException] = []
        self._has_paused = False

    def reproduce(self, stage: str, force: bool, is_likely_stale: bool = False) -> bool:
        """Whether the stage had to run. Asking first takes DVC half as long as the rest does."""
        from dvc.cli import main

        self._errors.clear()
        logging.getLogger("dvc").addHandler(self)
        try:
            with self._turn:
                self._turn.enter_context(_guarded(self._workspace))
                if not (force or is_likely_stale or main([WAIT, "status", "--quiet", "--", stage])):
                    return False
                before, self._has_paused = _lock_bytes(self._workspace), False
                if main([WAIT, "repro", "--single-item", *["--force"] * force, "--", stage]):
                    raise self._errors[-1] if self._errors else RunFailedError("DVC failed.")
                is_sure = force or not is_likely_stale or self._has_paused
                return is_sure or _lock_bytes(self._workspace) != before
        finally:
            logging.getLogger("dvc").removeHandler(self)

    @contextmanager
    def paused(self) -> Iterator[None]:
        """While DVC waits for a stage's command, another Reproducer may have a turn."""
        self._has_paused = True
        self._turn.close()
        try:
            yield
        finally:
            self._turn.enter_context(_guarded(self._workspace))

    def emit(self, record: logging.LogRecord) -> None:
        """DVC's command logs its error, and returns only a number."""
        from dvc.exceptions import DvcException

        error = record.exc_info[1] if record.exc_info else None
        while isinstance(error, DvcException) and error.__cause__:
            error = error.__cause__
        is_foreign = error is not None and not isinstance(error, DvcException)
        self._errors.append(
            error if error and is_foreign else RunFailedError(error or record.getMessage())
        )


@contextmanager
def _guarded(workspace: Workspace) -> Iterator[None]:
    """One process at a time. Unless the block ends well, dvc.lock is put back as it was."""
    backup, lock_file = _backup_of(workspace), workspace.lock_file
    workspace.local.mkdir(exist_ok=True)
    with backup.with_suffix(".turn").open("w") as turn:
        fcntl.flock(turn, fcntl.LOCK_EX)
        with replacing(backup) as copy:
            copy.write_bytes(_lock_bytes(workspace))
        # It shares the turn, so the next one begins only once the file is whole.
        with subprocess.Popen(
            ["/bin/sh", "-c", RESTORER, backup, lock_file],
            stdin=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            pass_fds=[turn.fileno()],
            start_new_session=True,
        ) as restorer:
            assert restorer.stdin
            restorer.wait()
            yield
            backup.unlink()
            restorer.stdin.write(b"\n")


def _lock_bytes(workspace: Workspace) -> bytes:
    return workspace.lock_file.read_bytes() if workspace.lock_file.exists() else EMPTY_LOCK


def _backup_of(workspace: Workspace) -> Path:
    return workspace.local / "dvc_lock.backup"
