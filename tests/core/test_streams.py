from itertools import pairwise
from threading import Event

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdvoice.core.parquet import iter_parquet, write_parquet_batches
from crowdvoice.core.streams import ahead, beside, cut_at, open_buckets, rebatched


def test_rows_come_back_under_their_numbers_and_leave_no_file(tmp_path):
    numbers = np.random.default_rng(0).integers(4, size=50)
    table = pa.table({"text": [None if n == 3 else f"row {n}" for n in range(50)]})
    with open_buckets(tmp_path, table.schema) as buckets:
        for own in ahead([slice(1), slice(1, 1), slice(1, 30), slice(30, 50)]):
            buckets.add(table[own], numbers[own])
        assert list(tmp_path.iterdir()) == []
        for number in (2, 0, 7, 3, 1):
            assert buckets.take(number).equals(table.filter(numbers == number))


def test_calls_beside_a_block_are_done_by_its_end_and_their_errors_are_not_lost():
    done = []
    with pytest.raises(ZeroDivisionError), beside() as start:
        start(done.append, 1)
        start(divmod, 1, 0)
    assert done == [1]


def test_a_block_that_fails_waits_for_the_call_under_way():
    begun, done = Event(), []
    with pytest.raises(KeyError), beside() as start:
        start(lambda: (begun.set(), Event().wait(0.05), done.append(1)))
        begun.wait()
        raise KeyError
    assert done == [1]


@given(*[st.lists(st.integers(0, 9)).map(sorted)] * 3)
def test_sorted_tables_are_cut_at_each_end(numbers, edges, ends):
    table = pa.table({"number": pa.array(numbers, pa.int64())})
    tables = [table[first:end] for first, end in pairwise([0, *edges, None])]
    found = [each["number"].to_pylist() for each in cut_at(tables, "number", ends)]
    assert found == [[x for x in numbers if low <= x < high] for low, high in pairwise([0, *ends])]


def test_uneven_tables_are_cut_to_one_size():
    table = pa.table({"number": range(11)})
    batches = list(rebatched([table[:2], table[2:2], table[2:]], 4))
    assert batches == [table[:4], table[4:8], table[8:]]


def test_a_parquet_file_that_is_read_in_batches_is_never_in_memory_whole(tmp_path):
    table, path = pa.table({"x": np.random.default_rng(0).random(10**6)}), tmp_path / "x.parquet"
    write_parquet_batches(path, rebatched([table], 10_000), table.schema)
    before = pa.total_allocated_bytes()
    held = [pa.total_allocated_bytes() for _ in iter_parquet(path, rows=10_000)]
    assert max(held) - before < table.nbytes / 4
