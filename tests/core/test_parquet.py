import numpy as np
import pyarrow as pa
from hypothesis import given, settings
from hypothesis import strategies as st

from crowdvoice.core.database import open_database
from crowdvoice.core.parquet import as_dataset, take_numbered, write_parquet_batches
from crowdvoice.core.streams import rebatched

SCHEMA = pa.schema({"value": pa.int64()})


def counting_files(folder, sizes, rows_a_group):
    """Their values count from 0 through them all."""
    paths, starts = (
        [folder / f"[{at}]*.parquet" for at in range(len(sizes))],
        np.cumsum([0, *sizes]),
    )
    for path, start, size in zip(paths, starts, sizes, strict=False):
        rows = pa.table({"value": start + np.arange(size)})
        write_parquet_batches(path, rebatched([rows], rows_a_group), SCHEMA)
    return paths


@given(st.lists(st.integers(0, 6), max_size=5), st.sets(st.integers(0, 29)))
@settings(max_examples=25)
def test_rows_are_taken_by_their_number_among_all_the_files(tmp_path_factory, sizes, drawn):
    paths = counting_files(tmp_path_factory.mktemp("files"), sizes, 2)
    numbers = sorted(x for x in drawn if x < sum(sizes))
    tables = take_numbered(paths, np.array(numbers, int), ["value"])
    rows = [row for table in tables for row in table.to_pylist()]
    assert [x["value"] for x in rows] == [x["number"] for x in rows] == numbers
    assert [sum(sizes[: x["file"]]) + x["row"] for x in rows] == numbers
    assert all(x["row"] < sizes[x["file"]] for x in rows)


def test_a_query_numbers_the_rows_of_a_dataset_in_the_order_of_its_files(tmp_path):
    """Threads read them, and a small file is done long before the large one that precedes it."""
    sizes = [200_000, 3, 0, 50_000, 1] * 3
    given = as_dataset(counting_files(tmp_path, sizes, 5000), SCHEMA)
    with open_database(tmp_path) as database:
        database.run("CREATE TABLE kept AS FROM given", given=given)
        kept = database.table("SELECT count(*) FROM kept WHERE rowid = value")
        even = "SELECT *, row_number() OVER () - 1 AS place FROM given WHERE value % 2 = 0"
        placed = database.table(
            f"SELECT count(*) FROM ({even}) WHERE value = 2 * place", given=given
        )
    assert (kept[0][0].as_py(), placed[0][0].as_py()) == (sum(sizes), sum(sizes) // 2)
