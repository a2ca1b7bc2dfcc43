"""The processes that run a flow's stages. None outlives the flow."""

import os
import sys
import sysconfig
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from subprocess import DEVNULL, PIPE

from crowdvoice.core.errors import RunFailedError
from crowdvoice.core.workspace import Workspace
from crowdvoice.flows.runtime.process_group import ProcessGroup
from crowdvoice.flows.runtime.stage_worker import VERDICT_MARK, Order, Verdict

# Nearly all that the imports make stays in use, so `main` collects garbage only after them.
WORKER_CODE = (
    "import gc; gc.disable(); from crowdvoice.flows.runtime.stage_worker import main; main()"
)
WORKER_COMMAND = [sys.executable, "-P", "-c", WORKER_CODE]
# DVC says this of each capability that has no loss curve.
EMPTY_FOLDER_NOTICE = "' is empty."
# A worker that keeps more after a stage is replaced, which costs its imports again.
MOST_KEPT_BYTES = 1_000_000_000


class HaltedError(RunFailedError):
    """This stage cannot run, since the run was stopped or an earlier stage failed."""


class StagePool:
    """Hold the workspace lock."""

    def __init__(self, workspace: Workspace, variables: Mapping[str, str]) -> None:
        self._workspace = workspace
        # Idle OpenMP threads spin by default, and starve the stage that runs beside them.
        self._environment = {"OMP_WAIT_POLICY": "PASSIVE", **workspace.child_environment()}
        # dvc.yaml's `crowdvoice` must be this one, even in an environment that was not activated.
        path = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
        self._environment |= {"PATH": path, **variables}
        self._workers: list[ProcessGroup] = []
        self._idle: list[ProcessGroup] = []
        self._one_at_a_time = threading.Lock()
        self._is_halted = False

    def run(self, order: Order, say: Callable[[str], None]) -> Verdict:
        """Pass on each line that the stage says."""
        worker = self._take()
        process = worker.process
        assert process.stdin and process.stderr
        with suppress(BrokenPipeError):
            process.stdin.write(order.model_dump_json() + "\n")
            process.stdin.flush()
        for line in process.stderr:
            if line.startswith(VERDICT_MARK):
                verdict = Verdict.model_validate_json(line.removeprefix(VERDICT_MARK))
                # A failure may leave memory or a GPU in any state.
                if verdict.is_good and verdict.kept_bytes <= MOST_KEPT_BYTES:
                    self._idle.append(worker)
                else:
                    worker.close()
                return verdict
            if line.strip() and not line.rstrip().endswith(EMPTY_FOLDER_NOTICE):
                say(line.rstrip())
        code = process.wait()
        worker.close()
        if self._is_halted:
            raise HaltedError
        return Verdict(ending="transient", message=f"Its process died ({code}). Is memory short?")

    def halt(self) -> None:
        """End the stages that are running, and start no more."""
        with self._one_at_a_time:
            self._is_halted = True
            for worker in self._workers:
                worker.close()

    def _take(self) -> ProcessGroup:
        with self._one_at_a_time:
            if self._is_halted:
                raise HaltedError
            if self._idle:
                return self._idle.pop()
            # On stdout is only DVC's advice about git.
            pipes = {"stdin": PIPE, "stdout": DEVNULL, "stderr": PIPE}
            root = self._workspace.root
            self._workers.append(
                ProcessGroup(WORKER_COMMAND, cwd=root, env=self._environment, **pipes)
            )
            return self._workers[-1]
