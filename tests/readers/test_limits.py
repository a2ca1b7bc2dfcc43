import gzip
import json
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

import crowdvoice
from crowdvoice import UserError
from crowdvoice.readers import limits
from crowdvoice.readers.formats import parquet, workbooks

LONG = "x" * 5_000


@pytest.mark.parametrize(
    ("limit", "name", "data"),
    [
        ("MAX_FIELD_CHARACTERS", "a.csv", f"text,stars\n{LONG},4\n"),
        ("MAX_FIELD_CHARACTERS", "a.jsonl", json.dumps({"text": LONG})),
        ("MAX_LINE_CHARACTERS", "a.txt", LONG),
        ("MAX_OBJECT_CHARACTERS", "a.json", json.dumps({"reviews": [{"text": LONG}]})),
        ("MAX_PAGE_CHARACTERS", "a.html", LONG),
        ("MAX_COLUMNS", "a.csv", "text" + ",c" * 200 + "\nFine"),
        ("MAX_REJECTED_ROWS", "a.csv", "text,stars\nFine,4\n" + "a,b,c\n" * 200),
    ],
    ids=lambda value: value[:22],
)
def test_a_file_over_a_limit_is_told_the_limit(save, monkeypatch, limit, name, data):
    monkeypatch.setattr(limits, limit, 100)
    with pytest.raises(UserError, match=r"\b100 (characters|columns|rows)"):
        crowdvoice.read(save(data, name))


def test_a_field_at_the_limit_is_read_whole(save):
    text = "好" * limits.MAX_FIELD_CHARACTERS
    assert crowdvoice.read(save(f'text,size\n"{text}",5" wide\n'))["text"][0] == text


def test_archives_that_expand_too_far_are_refused(save, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "FREE_EXPANSION_BYTES", 1_000)
    data = b"text\n" + b"Fine\n" * 1_000_000
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.csv", data)
    for path in (tmp_path / "a.zip", save(gzip.compress(data), "a.txt.gz")):
        with pytest.raises(UserError, match="200 times its size"):
            crowdvoice.read(path)


def copies(count, size=900_000):
    return pa.DictionaryArray.from_arrays(pa.array([0] * count, pa.int32()), ["x" * size])


PARQUET_BOMBS = {
    "dictionary": lambda: (pa.table({"text": copies(20_000)}), {}),
    "list": lambda: (
        pa.table({"text": ["Fine"], "tags": pa.ListArray.from_arrays([0, 20_000], copies(20_000))}),
        {},
    ),
    "delta": lambda: (
        pa.table({"text": ["x" * 20_000] * 200}),
        {"use_dictionary": False, "column_encoding": "DELTA_BYTE_ARRAY"},
    ),
    "nulls": lambda: (pa.table({"text": pa.nulls(3_000_000, pa.string())}), {}),
}


@pytest.mark.parametrize("kind", PARQUET_BOMBS)
def test_a_parquet_file_that_expands_too_far_is_refused_unread(tmp_path, monkeypatch, kind):
    monkeypatch.setattr(limits, "FREE_EXPANSION_BYTES", 2_000_000)
    monkeypatch.setattr(parquet, "_add_table", lambda *_: pytest.fail("it was read"))
    table, options = PARQUET_BOMBS[kind]()
    pq.write_table(table, tmp_path / "a.parquet", compression="zstd", store_schema=False, **options)
    with pytest.raises(UserError, match="200 times its size"):
        crowdvoice.read(tmp_path / "a.parquet")


def test_so_is_a_text_that_a_workbook_or_a_wrapper_repeats(save, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "FREE_EXPANSION_BYTES", 1_000)
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as workbook:
        workbook.add_worksheet().write_column("A1", ["text", *[LONG] * 1_000])
    monkeypatch.setattr(workbooks, "CalamineWorkbook", None)
    wrapped = json.dumps({"name": LONG, "reviews": ["a"] * 1_000})
    for path in (tmp_path / "a.xlsx", save(wrapped, "a.json")):
        with pytest.raises(UserError, match="200 times its size"):
            crowdvoice.read(path)
