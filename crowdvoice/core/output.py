"""Writes a result table for people and programs: Parquet, CSV or JSON Lines."""

import json
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from crowdvoice.core.errors import UserError
from crowdvoice.core.files import replacing, to_frame, write_parquet

SUFFIXES = (".parquet", ".csv", ".jsonl")
# What a spreadsheet would run as a formula.
FORMULA_START = r"^([=+\-@\t\r])"


def check_output_path(path: Path) -> None:
    """Refuse a bad path before the work is done, not after."""
    if path.suffix.lower() not in SUFFIXES:
        raise UserError(f"Cannot tell the format of {path}. End its name in {', '.join(SUFFIXES)}.")
    if path.is_dir():
        raise UserError(f"{path} is a folder. Name a file to write.")


def write_output(table: pa.Table, path: Path) -> None:
    """Write the table in the format that the path's extension names."""
    check_output_path(path)
    if path.suffix.lower() == ".parquet":
        write_parquet(path, table)
        return
    with replacing(path) as temporary:
        if path.suffix.lower() == ".csv":
            # Without the byte-order mark, Excel garbles Chinese.
            _spreadsheet_frame(table).to_csv(temporary, index=False, encoding="utf-8-sig")
        else:
            to_frame(table).to_json(
                temporary, orient="records", lines=True, date_format="iso", force_ascii=False
            )


def _spreadsheet_frame(table: pa.Table) -> pd.DataFrame:
    """Nested values as JSON, and an apostrophe before text that looks like a formula."""
    columns = {}
    for name, column in zip(table.column_names, table.columns, strict=True):
        if pa.types.is_nested(column.type):
            column = pa.array([json.dumps(row, ensure_ascii=False) for row in column.to_pylist()])
        elif pa.types.is_string(column.type):
            column = pc.replace_substring_regex(column, FORMULA_START, r"'\1")
        columns[name] = column
    return to_frame(pa.table(columns))
