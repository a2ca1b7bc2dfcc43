"""Writes a result table for people and programs: Parquet, CSV or JSON Lines."""

from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

import orjson
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from crowdvoice.core.errors import UserError
from crowdvoice.core.files import replacing
from crowdvoice.core.parquet import parquet_writer, to_frame

SUFFIXES = (".parquet", ".csv", ".jsonl")
# What a spreadsheet would run as a formula. Apostrophes before it count, to undo the guard exactly.
FORMULA_START = r"('*[=+\-@\t\r])"


def check_output_path(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuse a bad path before the work is done. `inputs` are the files and folders to read."""
    if path.suffix.lower() not in SUFFIXES:
        raise UserError(f"Cannot tell the format of {path}. End its name in {', '.join(SUFFIXES)}.")
    if path.is_dir():
        raise UserError(f"{path} is a folder. Name a file to write.")
    places = [path, *path.resolve().parents] if path.exists() else []
    if any(given.exists() and given.samefile(place) for given in inputs for place in places):
        raise UserError(f"--out {path} is one of the files to read. Give it another name.")


def write_output(table: pa.Table, path: Path) -> None:
    """Write the table in the format that the path's extension names."""
    write_batches([table], table.schema, path)


def write_batches(batches: Iterable[pa.Table], schema: pa.Schema, path: Path) -> None:
    """As `write_output`, holding one batch at a time. The file appears whole or not at all."""
    check_output_path(path)
    write = {".parquet": _write_parquet, ".csv": _write_csv, ".jsonl": _write_json_lines}
    with replacing(path) as temporary:
        write[path.suffix.lower()](batches, schema, temporary)


def without_formula_guard(cells: pa.Array) -> pa.Array:
    """A column of a CSV written here, as it was before."""
    return pc.replace_substring_regex(cells, f"^'{FORMULA_START}", r"\1")


def _write_parquet(batches: Iterable[pa.Table], schema: pa.Schema, path: Path) -> None:
    with parquet_writer(path, schema) as write:
        for batch in batches:
            write(batch)


def _write_csv(batches: Iterable[pa.Table], schema: pa.Schema, path: Path) -> None:
    # Without the byte-order mark, Excel garbles Chinese.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        pd.DataFrame(columns=schema.names).to_csv(file, index=False)
        for batch in batches:
            _spreadsheet_frame(batch).to_csv(file, index=False, header=False)


def _write_json_lines(batches: Iterable[pa.Table], _: pa.Schema, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        for batch in batches:
            for row in batch.to_pylist():
                file.write(_to_json(row) + "\n")


def _to_json(value: object) -> str:
    """Times in ISO 8601, and null for a NaN, which JSON cannot hold."""
    return orjson.dumps(value, default=datetime.isoformat).decode()


def _spreadsheet_frame(table: pa.Table) -> pd.DataFrame:
    """Nested values as JSON, and an apostrophe before text that looks like a formula."""
    columns = {}
    for name, column in zip(table.column_names, table.columns, strict=True):
        if pa.types.is_nested(column.type):
            column = pa.array(
                [None if row is None else _to_json(row) for row in column.to_pylist()]
            )
        elif pa.types.is_string(column.type) or pa.types.is_large_string(column.type):
            column = pc.replace_substring_regex(column, f"^{FORMULA_START}", r"'\1")
        columns[name] = column
    return to_frame(pa.table(columns))
