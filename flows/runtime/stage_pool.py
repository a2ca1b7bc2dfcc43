"""The processes that run a flow's stages. None outlives the flow."""

import os
import re
import sys
import sysconfig
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from subprocess import DEVNULL, PIPE
from tempfile import TemporaryDirectory

from crowdvoice.core.errors import RunFailedError
from crowdvoice.core.workspace import Workspace
from crowdvoice.flows.runtime.process_group import ProcessGroup
from crowdvoice.flows.runtime.stage_worker import RESULT_MARK, StageRequest, StageResult

# Nearly all that the imports make stays in use, so `main` collects garbage only after them.
WORKER_CODE = (
    "import gc; gc.disable(); from crowdvoice.flows.runtime.stage_worker import main; main()"
)
WORKER_COMMAND = [sys.executable, "-P", "-c", WORKER_CODE]
# Each batch would otherwise get its memory anew from the system, one small page at a time.
# With one arena, what a thread has freed serves the others, which saves publish a quarter.
MALLOC = {
    "hugetlb": 1,
    "mmap_threshold": 32 << 20,
    "trim_threshold": 256 << 20,
    "top_pad": 64 << 20,
    "arena_max": 1,
}
# The user's own environment wins over each of these.
WORKER_DEFAULTS = {
    # Idle OpenMP threads spin by default, and starve the stage that runs beside them.
    "OMP_WAIT_POLICY": "PASSIVE",
    "ARROW_DEFAULT_MEMORY_POOL": "system",
    "GLIBC_TUNABLES": ":".join(f"glibc.malloc.{name}={value}" for name, value in MALLOC.items()),
}
# DVC says the first of each capability that has no loss curve. A result says the second better.
DVC_NOISE = re.compile(r"WARNING: '.*' is empty\.|ERROR: failed to reproduce .*")
# A worker that keeps more after a stage is replaced, which costs its imports again.
MOST_KEPT_BYTES = 1_000_000_000


class HaltedError(RunFailedError):
    """This stage cannot run, since the run was stopped or an earlier stage failed."""


class StagePool:
    """Hold the workspace lock."""

    def __init__(self, workspace: Workspace, variables: Mapping[str, str]) -> None:
        self._workspace = workspace
        self._environment = WORKER_DEFAULTS | workspace.child_environment()
        # dvc.yaml's `crowdvoice` must be this one, even in an environment that was not activated.
        path = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
        self._environment |= {"PATH": path, **variables}
        self._workers: list[ProcessGroup] = []
        self._idle: list[ProcessGroup] = []
        self._one_at_a_time = threading.Lock()
        self._is_halted = False
        self._sockets = TemporaryDirectory(prefix="crowdvoice-")

    def run(self, request: StageRequest, say: Callable[[str], None]) -> StageResult:
        """Pass on each line that the stage says."""
        worker = self._take()
        process = worker.process
        assert process.stdin and process.stderr
        with suppress(BrokenPipeError):
            process.stdin.write(request.model_dump_json() + "\n")
            process.stdin.flush()
        for line in process.stderr:
            if line.startswith(RESULT_MARK):
                result = StageResult.model_validate_json(line.removeprefix(RESULT_MARK))
                # A failure may leave memory or a GPU in any state.
                if result.is_good and result.kept_bytes <= MOST_KEPT_BYTES:
                    self._idle.append(worker)
                else:
                    worker.close()
                return result
            if line.strip() and not DVC_NOISE.fullmatch(line.strip()):
                say(line.rstrip())
        code = process.wait()
        worker.close()
        if self._is_halted:
            raise HaltedError
        return StageResult(
            ending="transient", message=f"Its process died ({code}). Is memory short?"
        )

    def warm_up(self) -> None:
        """Start a worker now, so that its imports are done by the time of the first stage."""
        self._idle.append(self._take())

    def keep_one(self) -> None:
        """For the last stage, which may need the other workers' memory."""
        while len(self._idle) > 1:
            self._idle.pop(0).close()

    def halt(self) -> None:
        """End the stages that are running, and start no more."""
        with self._one_at_a_time:
            self._is_halted = True
            for worker in self._workers:
                worker.close()
            self._sockets.cleanup()

    def _take(self) -> ProcessGroup:
        with self._one_at_a_time:
            if self._is_halted:
                raise HaltedError
            if self._idle:
                return self._idle.pop()
            # On stdout is only DVC's advice about git.
            pipes = {"stdin": PIPE, "stdout": DEVNULL, "stderr": PIPE}
            root, command = self._workspace.root, [*WORKER_COMMAND, self._sockets.name]
            self._workers.append(ProcessGroup(command, cwd=root, env=self._environment, **pipes))
            return self._workers[-1]
