"""prepare, embed and score on a real Dask scheduler, with two worker processes on loopback."""

import os
import shutil
import signal
import socket
import sys
from contextlib import nullcontext
from types import SimpleNamespace

import pytest

from crowdvoice import UserError
from crowdvoice.config.stages import ClusterSettings
from crowdvoice.core.errors import TransientError
from crowdvoice.core.workspace import Workspace
from crowdvoice.models.encoders import distilling
from crowdvoice.tasks import prepare
from crowdvoice.tasks.execution import mapping
from crowdvoice.tasks.execution.mapping import map_pieces
from crowdvoice.tasks.storage import prepared as pieces
from tests.support import add, configure, contents, make_opinions, make_reviews, run_stages

cluster_module = pytest.importorskip(
    "crowdvoice.tasks.execution.cluster", exc_type=ModuleNotFoundError
)
pytestmark = pytest.mark.xdist_group("cluster")


@pytest.fixture(scope="module")
def client():
    with cluster_module.local_cluster(2) as cluster, cluster.get_client() as client:
        yield client


@pytest.fixture
def there(client):
    return ClusterSettings(address=client.scheduler.address)


@pytest.fixture
def _small_pieces(monkeypatch):
    monkeypatch.setattr(pieces, "ROWS_A_PIECE", 20)
    monkeypatch.setattr(distilling, "MIN_REVIEWS", 20)
    monkeypatch.setattr(distilling, "LESSONS_A_PIECE", 1000)


def results(workspace):
    found = contents(workspace.prepared, workspace.embeddings, workspace.insights)
    return {path.relative_to(workspace.root): data for path, data in found.items()}


@pytest.mark.long
@pytest.mark.usefixtures("_small_pieces")
def test_the_results_are_the_same_bytes_though_a_worker_is_killed(
    workspace, tmp_path, client, there, tiny_bert, monkeypatch
):
    add(workspace, make_reviews())
    add(workspace, make_opinions("shop", 40))
    spread = Workspace(shutil.copytree(workspace.root, tmp_path / "spread"))
    settings = {"encoder": "fast", "embed": {"teacher": str(tiny_bert)}}
    settings |= {"sentiment": {"methods": ["adapted"], "champion": "adapted"}}
    configure(workspace, **settings)
    configure(spread, **settings, cluster={"address": there.address})
    run_stages(workspace, capabilities=["sentiment", "rank"])

    wait, waits, first_workers = cluster_module._result, [], client.run(os.getpid).values()

    def wait_and_kill(client, future):
        waits.append(future.key)
        if len(waits) == 2:
            os.kill(min(first_workers), signal.SIGKILL)
        return wait(client, future)

    monkeypatch.setattr(cluster_module, "_result", wait_and_kill)
    run_stages(spread, capabilities=["sentiment", "rank"])
    assert results(spread) == results(workspace)
    # 5 pieces to prepare, a lesson, and then those of each score.
    assert len(waits) > 5 + 1 + 2 * 5
    assert min(first_workers) not in client.run(os.getpid).values()


@pytest.mark.parametrize("is_within_reach", [True, False])
def test_workers_read_and_write_for_themselves_if_they_reach_the_store(
    workspace, there, monkeypatch, is_within_reach
):
    add(workspace, make_reviews(items=1))
    configure(workspace, cluster={"address": there.address})
    if not is_within_reach:
        # As on another machine, the workers find no file at the path that they are given.
        elsewhere = nullcontext(SimpleNamespace(name=str(workspace.root / "absent")))
        monkeypatch.setattr(cluster_module, "NamedTemporaryFile", lambda dir: elsewhere)
    read, read_here = prepare.take_rows, []
    monkeypatch.setattr(prepare, "take_rows", lambda *x: read_here.append(x) or read(*x))
    run_stages(workspace, until="prepare")
    assert len(read_here) == (not is_within_reach)
    assert pieces.Prepared(workspace).count() == 6


def test_a_mistake_on_a_worker_reaches_the_stage_as_it_was(there):
    with pytest.raises(ValueError, match="'two'"):
        list(map_pieces(int, ["1", "two"], there))


def test_a_worker_with_other_code_is_refused(there, monkeypatch):
    monkeypatch.setattr(cluster_module, "code_hash", lambda *sources: "another")
    with pytest.raises(UserError, match="another version of crowdvoice"):
        list(map_pieces(abs, [1], there))


def test_pieces_are_drawn_only_as_results_are_taken(there):
    rest = iter(range(100))
    mapped = map_pieces(abs, rest, there)
    assert [next(mapped), next(mapped)] == [0, 1]
    assert next(rest) <= 6


def test_a_stage_starts_its_own_workers_for_more_than_one_piece():
    local = ClusterSettings(workers=1)
    assert list(map_pieces(os.readlink, ["/proc/self"], local)) == [str(os.getpid())]
    assert str(os.getpid()) not in map_pieces(os.readlink, ["/proc/self"] * 2, local)


def test_an_absent_scheduler_and_one_with_no_workers_are_named(monkeypatch):
    monkeypatch.setattr(cluster_module, "WAIT_SECONDS", 0.3)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        absent = ClusterSettings(address=f"tcp://127.0.0.1:{unused.getsockname()[1]}")
        with pytest.raises(TransientError, match="No Dask scheduler answers"):
            list(map_pieces(abs, [1], absent))
    monkeypatch.setattr(cluster_module, "WAIT_SECONDS", 2)
    with cluster_module.local_cluster(0) as empty, pytest.raises(TransientError, match="no work"):
        list(map_pieces(abs, [1], ClusterSettings(address=empty.scheduler_address)))


def test_without_dask_the_setting_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(UserError, match=r"\[dask\]"):
        mapping.map_pieces(abs, [1], ClusterSettings(workers=2))


def test_a_local_cluster_leaves_no_variable_behind_and_its_workers_keep_their_memory(monkeypatch):
    names = "OPENBLAS_NUM_THREADS", "MALLOC_TRIM_THRESHOLD_"
    for name in names:
        monkeypatch.delenv(name, raising=False)
    before = dict(os.environ)
    with cluster_module.local_cluster(1) as cluster, cluster.get_client() as own:
        assert own.gather(own.map(os.getenv, names)) == ["1", None]
    assert dict(os.environ) == before
