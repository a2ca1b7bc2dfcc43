"""The one `map` that prepare, embed and score go through: in this process, or in many."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from importlib.util import find_spec
from itertools import chain, islice
from typing import Any, Protocol, TypeVar

from crowdvoice.config.stages import ClusterSettings
from crowdvoice.core.errors import UserError
from crowdvoice.core.progress import track
from crowdvoice.core.workspace import Workspace

Piece = TypeVar("Piece")
Result = TypeVar("Result")


class FileWork(Protocol):
    """Makes a file for each piece. Only `read` and `write` touch the workspace."""

    def read(self, piece: Any, /) -> Any: ...

    def compute(self, rows: Any, /) -> Any: ...

    def write(self, piece: Any, result: Any, /) -> None: ...


def do_pieces(
    work: FileWork,
    pieces: Sequence[Any],
    workspace: Workspace,
    cluster: ClusterSettings,
    processes: int = 1,
) -> None:
    """Workers read and write for themselves. For those that cannot, this process does."""
    done: Iterator[None]
    if pieces and cluster.address and not _is_within_reach(workspace, cluster):
        done = map(work.write, pieces, map_pieces(work.compute, map(work.read, pieces), cluster))
    else:
        done = map_pieces(partial(_do, work), pieces, cluster, processes)
    deque(track(done, "pieces", len(pieces)), 0)


def map_pieces(
    work: Callable[[Piece], Result],
    pieces: Iterable[Piece],
    cluster: ClusterSettings,
    processes: int = 1,
) -> Iterator[Result]:
    """Results come in the order of the pieces. `processes` counts where there is no cluster."""
    if cluster.address or cluster.workers:
        _require_dask()
        rest = iter(pieces)
        first = list(islice(rest, 2))
        pieces = chain(first, rest)
        # Starting workers takes longer than one piece does.
        if len(first) > (0 if cluster.address else 1):
            from crowdvoice.tasks.execution.cluster import map_on_cluster

            return map_on_cluster(work, pieces, cluster)
    elif processes > 1:
        from crowdvoice.tasks.execution.processes import map_in_processes

        return map_in_processes(work, pieces, processes)
    return map(work, pieces)


def _do(work: FileWork, piece: Any) -> None:
    work.write(piece, work.compute(work.read(piece)))


def _is_within_reach(workspace: Workspace, cluster: ClusterSettings) -> bool:
    _require_dask()
    from crowdvoice.tasks.execution.cluster import workers_reach

    return workers_reach(workspace.scratch, cluster)


def _require_dask() -> None:
    if find_spec("distributed") is None:
        raise UserError(
            "`cluster` in params.yaml needs Dask. Install crowdvoice with its extra, as in "
            "`pip install '.[dask]'`, or unset cluster.workers and cluster.address."
        )
