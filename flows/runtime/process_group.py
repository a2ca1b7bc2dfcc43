"""Starts processes that cannot outlive this one, even if it is killed with SIGKILL."""

import subprocess
from collections.abc import Sequence
from typing import Any

# Leads the process group, and kills it once the pipe from this process closes, however that comes.
GUARD = "trap '' INT TERM HUP; read line; kill -s KILL 0"
GRACE_SECONDS = 30


class ProcessGroup:
    """A process in a group of its own. `close` ends it and all that it started."""

    def __init__(self, command: Sequence[str], **options: Any) -> None:
        quiet: dict[str, Any] = dict.fromkeys(("stdout", "stderr"), subprocess.DEVNULL)
        self._guard = subprocess.Popen(
            ["/bin/sh", "-c", GUARD], stdin=subprocess.PIPE, process_group=0, **quiet
        )
        options = {"stdin": subprocess.DEVNULL, "text": True, "errors": "replace", **options}
        self.process: subprocess.Popen[str] = subprocess.Popen(
            command, process_group=self._guard.pid, **options
        )

    def close(self) -> None:
        assert self._guard.stdin
        self._guard.stdin.close()
        self._guard.wait()
        self.process.kill()
        self.process.wait()

    def __enter__(self) -> "subprocess.Popen[str]":
        return self.process

    def __exit__(self, *error: object) -> None:
        """Gives a process that still runs the time to end by itself."""
        try:
            self.process.terminate()
            self.process.wait(GRACE_SECONDS)
        except subprocess.TimeoutExpired:
            pass
        finally:
            self.close()
