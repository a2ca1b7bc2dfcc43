"""Sets up our own processes. A program that imports crowdvoice does that as it likes."""

import gc
import logging

# At Python's 700, a seventh of the time to import torch or Prefect goes into looking for garbage.
OBJECTS_BETWEEN_COLLECTIONS = 100_000
# Names the socket of the worker that does the work of `crowdvoice stage`, and gives its answer.
WORKER_VARIABLE, SUCCEEDED = "CROWDVOICE_WORKER", b"0"


def collect_garbage_rarely() -> None:
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)


def set_up_process() -> None:
    collect_garbage_rarely()
    root = logging.getLogger("crowdvoice")
    root.addHandler(logging.StreamHandler())
    root.setLevel(logging.INFO)
    root.propagate = False
