"""The one `map` that prepare, embed and score go through: in this process, or on a cluster."""

from collections.abc import Callable, Iterable, Iterator
from importlib.util import find_spec
from itertools import chain, islice
from typing import TypeVar

from crowdvoice.config.stages import ClusterSettings
from crowdvoice.core.errors import UserError

Piece = TypeVar("Piece")
Result = TypeVar("Result")


def map_pieces(
    work: Callable[[Piece], Result], pieces: Iterable[Piece], cluster: ClusterSettings
) -> Iterator[Result]:
    """Results come in the order of the pieces.

    `work` is pure and reads no file of the workspace, which a cluster's workers may not have.
    """
    if cluster.address or cluster.workers:
        if find_spec("distributed") is None:
            raise UserError(
                "`cluster` in params.yaml needs Dask. Install crowdvoice with its extra, as in "
                "`pip install '.[dask]'`, or unset cluster.workers and cluster.address."
            )
        rest = iter(pieces)
        first = list(islice(rest, 2))
        pieces = chain(first, rest)
        # Starting workers takes longer than one piece does.
        if len(first) > (0 if cluster.address else 1):
            from crowdvoice.tasks.execution.cluster import map_on_cluster

            return map_on_cluster(work, pieces, cluster)
    return map(work, pieces)
