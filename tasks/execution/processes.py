"""Maps pieces on this machine's cores, with no Dask."""

import multiprocessing
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from itertools import islice
from typing import Any

from threadpoolctl import threadpool_limits

from crowdvoice.core.errors import TransientError
from crowdvoice.core.process import collect_garbage_rarely

# A worker has its next piece at hand, and the stage holds no more than these.
PIECES_A_WORKER = 2

_work: Callable[[Any], Any]


def map_in_processes(
    work: Callable[[Any], Any], pieces: Iterable[Any], processes: int
) -> Iterator[Any]:
    pool = ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"), _start, (work,))
    try:
        for future in submitted_ahead(
            lambda piece: pool.submit(_apply, piece), pieces, lambda: processes
        ):
            yield future.result()
    except BrokenProcessPool:
        raise TransientError("One of the stage's processes died. Is memory short?") from None
    finally:
        pool.shutdown(cancel_futures=True)


def submitted_ahead(
    submit: Callable[[Any], Any], pieces: Iterable[Any], count_workers: Callable[[], int]
) -> Iterator[Any]:
    """Each piece's future, in order. Workers are counted each time, since they may come and go."""
    rest, pending = iter(pieces), deque[Any]()
    while True:
        room = PIECES_A_WORKER * max(count_workers(), 1) - len(pending)
        pending.extend(map(submit, islice(rest, max(room, 0))))
        if not pending:
            return
        yield pending.popleft()


def _start(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    collect_garbage_rarely()
    # For the libraries that are loaded, and for those that will be.
    threadpool_limits(1)
    os.environ["OMP_NUM_THREADS"] = "1"
    threading.Thread(target=_end_with_the_stage, daemon=True).start()


def _end_with_the_stage() -> None:
    """A stage that is killed cannot shut its pool down."""
    stage = multiprocessing.parent_process()
    assert stage
    stage.join()
    os._exit(1)


def _apply(piece: Any) -> Any:
    return _work(piece)
