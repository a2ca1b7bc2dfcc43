import csv
import json
from datetime import UTC, datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdvoice import UserError
from crowdvoice.core.output import SUFFIXES, without_formula_guard, write_batches, write_output

TABLE = pa.table(
    {
        "text": ["=1+1", "很好"],
        "score": [-0.5, float("nan")],
        "count": [3, None],
        "spans": [[{"start": 0}], None],
        "at": [datetime(2024, 5, 1, tzinfo=UTC), None],
    }
)


def csv_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_json_lines_are_strict_json(tmp_path):
    write_output(TABLE, tmp_path / "out.jsonl")
    first, second = map(json.loads, (tmp_path / "out.jsonl").read_bytes().splitlines())
    assert (first["text"], first["at"]) == ("=1+1", "2024-05-01T00:00:00+00:00")
    assert second["score"] is None


def test_a_csv_runs_no_formula_and_keeps_its_numbers(tmp_path):
    write_output(TABLE, tmp_path / "out.csv")
    assert csv_rows(tmp_path / "out.csv")[1][:4] == ["'=1+1", "-0.5", "3", '[{"start":0}]']


@given(texts=st.lists(st.text("'=-@a\t", min_size=1, max_size=4), min_size=1))
def test_the_formula_guard_can_be_undone(tmp_path_factory, texts):
    path = tmp_path_factory.getbasetemp() / "guarded.csv"
    write_output(pa.table({"text": texts}), path)
    cells = [cell for [cell] in csv_rows(path)[1:]]
    assert not any(cell[0] in "=-@\t" for cell in cells)
    assert without_formula_guard(pa.array(cells)).to_pylist() == texts


def test_batches_are_written_in_order(tmp_path):
    batches = [pa.table({"n": [n]}) for n in range(20)]
    write_batches(batches, batches[0].schema, tmp_path / "out.parquet")
    assert pq.read_table(tmp_path / "out.parquet")["n"].to_pylist() == list(range(20))


def test_a_failure_in_the_writing_thread_is_raised(tmp_path):
    with pytest.raises(ValueError, match="schema"):
        write_batches([pa.table({"other": [1]})], TABLE.schema, tmp_path / "out.parquet")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_failed_write_leaves_the_old_file(tmp_path, suffix):
    def batches():
        yield TABLE
        raise UserError("bad row")

    path = tmp_path / f"out{suffix}"
    path.write_text("old")
    with pytest.raises(UserError):
        write_batches(batches(), TABLE.schema, path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_an_unknown_extension_is_refused(tmp_path):
    with pytest.raises(UserError, match=r"\.parquet, \.csv, \.jsonl"):
        write_output(TABLE, tmp_path / "out.xlsx")
