"""The entry point of the `crowdvoice` command."""

import atexit
import gc
import os
import socket
import sys

from crowdvoice.core.errors import CrowdvoiceError
from crowdvoice.core.process import SUCCEEDED, WORKER_VARIABLE, set_up_process


def main() -> None:
    if sys.argv[1:2] == ["stage"] and (address := os.environ.get(WORKER_VARIABLE)):
        sys.exit(_hand_to_worker(address))
    from crowdvoice.cli.app import app

    set_up_process()
    try:
        app(prog_name="crowdvoice")
    except (CrowdvoiceError, OSError) as error:
        sys.exit(f"error: {error}")
    finally:
        # Or Python would look through all that torch and pandas hold, for a second or two.
        atexit.register(gc.freeze)


def _hand_to_worker(address: str) -> int:
    """Under `crowdvoice run`, a worker that has its imports already does the stage's work."""
    with socket.socket(socket.AF_UNIX) as worker:
        worker.connect(address)
        return 0 if worker.recv(len(SUCCEEDED)) == SUCCEEDED else 1
