"""Maps pieces on Dask. If a worker dies, the scheduler gives its pieces to another."""

import logging
import os
import pickle
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

import dask
from distributed import Client, Future, KilledWorker, LocalCluster
from distributed.client import FutureCancelledError

from crowdvoice.config.stages import ClusterSettings
from crowdvoice.core.errors import TransientError, UserError
from crowdvoice.core.messages import without_credentials
from crowdvoice.core.process import collect_garbage_rarely
from crowdvoice.tasks.execution.processes import submitted_ahead
from crowdvoice.tasks.storage.code_hashes import code_hash

log = logging.getLogger(__name__)

WORKERS_CODE = ("crowdvoice/core", "models", "tasks")
WAIT_SECONDS = 60
# A model goes out as one task, which Dask would take for a mistake.
CLIENT_CONFIG = {"distributed.admin.large-graph-warning-threshold": "2 GB"}
# With this variable, a worker would give back and fetch anew the memory of nearly every array.
WORKER_CONFIG = {"distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": None}


def map_on_cluster(
    work: Callable[[Any], Any], pieces: Iterable[Any], settings: ClusterSettings
) -> Iterator[Any]:
    with _connected(settings) as client:
        log.info("on Dask, with %d workers", len(client.nthreads()))
        # Not scattered: the scheduler can make a task's result again when its workers are gone.
        packed = client.submit(bytes, pickle.dumps(work), pure=False)
        code = code_hash(*WORKERS_CODE)
        futures = submitted_ahead(
            lambda piece: client.submit(_apply, code, packed, _Whole(piece), pure=False),
            pieces,
            lambda: sum(client.nthreads().values()),
        )
        for future in futures:
            yield _result(client, future)


def workers_reach(folder: Path, settings: ClusterSettings) -> bool:
    """Whether every worker finds this very folder at the same path, and may write to it."""
    folder.mkdir(parents=True, exist_ok=True)
    with NamedTemporaryFile(dir=folder) as mark, _connected(settings) as client:
        answers = client.run(os.access, mark.name, os.W_OK).values()
    return bool(answers) and all(answers)


class _Whole:
    """Dask would look into a tuple or a list for tasks and keys."""

    def __init__(self, piece: Any) -> None:
        self.piece = piece


@contextmanager
def _connected(settings: ClusterSettings) -> Iterator[Client]:
    with dask.config.set(CLIENT_CONFIG), ExitStack() as stack:
        target = settings.address or stack.enter_context(local_cluster(settings.workers))
        try:
            client = Client(target, timeout=WAIT_SECONDS, set_as_default=False)
        except OSError as error:
            raise TransientError(
                without_credentials(
                    f"No Dask scheduler answers at {settings.address} ({error}). Start it, or "
                    "unset cluster.address in params.yaml."
                )
            ) from None
        with client:
            yield client


@contextmanager
def local_cluster(workers: int) -> Iterator[LocalCluster]:
    """Dask sets its workers' variables in this process, where they would slow what runs later."""
    variables = dict(os.environ)
    try:
        with (
            dask.config.set(WORKER_CONFIG),
            LocalCluster(
                n_workers=workers,
                threads_per_worker=1,
                host="127.0.0.1",
                dashboard_address="127.0.0.1:0",
                scheduler_kwargs={"dashboard": False},
                # A piece cannot spill, so a limit would only pause its worker for good.
                memory_limit=0,
                silence_logs=logging.ERROR,
            ) as cluster,
        ):
            yield cluster
    finally:
        for name in os.environ.keys() - variables:
            del os.environ[name]
        os.environ.update(variables)


def _result(client: Client, future: Future) -> Any:
    while True:
        try:
            return future.result(WAIT_SECONDS)
        except (KilledWorker, FutureCancelledError) as error:
            raise TransientError(
                "A piece of work was lost with Dask's scheduler, or with each worker that took it "
                f"({type(error).__name__}). See their logs. Is their memory short?"
            ) from None
        except TimeoutError:
            if future.status == "error":
                raise
            if not client.nthreads():
                raise TransientError(
                    "The Dask cluster has no workers. Start some, or unset cluster.address in "
                    "params.yaml."
                ) from None


def _apply(code: str, packed: bytes, whole: _Whole) -> Any:
    if code != code_hash(*WORKERS_CODE):
        raise UserError(
            "A Dask worker has another version of crowdvoice, and could give other results. "
            "Install this one on every worker, and restart them."
        )
    return _unpacked(packed)(whole.piece)


@lru_cache(maxsize=2)
def _unpacked(packed: bytes) -> Any:
    """So that a worker loads a model once. Two stages may share the worker."""
    collect_garbage_rarely()
    return pickle.loads(packed)
