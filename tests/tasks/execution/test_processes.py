"""Pieces on this machine's own cores."""

import os
from types import SimpleNamespace

import pytest

from crowdvoice.config.stages import ClusterSettings
from crowdvoice.core.errors import TransientError
from crowdvoice.tasks.execution import machine
from crowdvoice.tasks.execution.mapping import map_pieces

GB = 10**9


def test_results_keep_their_order_and_a_mistake_arrives_as_it_was():
    rest = iter([*"0123", "four", *"56789"])
    mapped = map_pieces(int, rest, ClusterSettings(), processes=2)
    assert [next(mapped), next(mapped)] == [0, 1]
    assert next(rest) == "5"
    with pytest.raises(ValueError, match="'four'"):
        list(mapped)


def test_a_process_that_dies_is_a_fault_to_retry():
    with pytest.raises(TransientError, match="Is memory short"):
        list(map_pieces(os._exit, [1], ClusterSettings(), processes=2))


@pytest.mark.parametrize(
    ("rows", "sharers", "limit", "processes"),
    [
        (10**6, 1, "max", 16),
        (10**6, 2, "max", 8),
        (10**6, 1, 5 * GB, 2),
        (10**6, 2, GB, 1),
        (80_000, 1, "max", 3),
        (500, 1, "max", 1),
    ],
)
def test_a_stage_takes_what_cores_memory_and_work_allow(
    tmp_path, monkeypatch, rows, sharers, limit, processes
):
    monkeypatch.setattr("joblib.cpu_count", lambda: 16)
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=64 * GB))
    monkeypatch.setattr(machine, "CONTAINER_LIMIT", tmp_path / "limit")
    machine.CONTAINER_LIMIT.write_text(f"{limit}\n")
    assert machine.processes_for(rows, sharers) == processes


@pytest.mark.parametrize(("available", "processes"), [(64 * GB, 8), (12 * GB, 3)])
def test_a_stage_that_others_await_takes_all_the_cores_but_only_its_share_of_memory(
    tmp_path, monkeypatch, available, processes
):
    monkeypatch.setattr("joblib.cpu_count", lambda: 8)
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=available))
    monkeypatch.setattr(machine, "CONTAINER_LIMIT", tmp_path / "none")
    assert machine.processes_for(10**6, 2, is_awaited=True) == processes
