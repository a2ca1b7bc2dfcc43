"""Picks the reader for a source, and spools each table that the source holds."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from crowdvoice.readers.cells import BOM, add_records
from crowdvoice.readers.columns.headers import KNOWN_KEYS, key, names_text
from crowdvoice.readers.columns.text_columns import could_be_reviews
from crowdvoice.readers.formats.delimited import find_dialect, read_delimited
from crowdvoice.readers.formats.json_files import OBJECT_LINE, read_json
from crowdvoice.readers.formats.parquet import read_parquet_file
from crowdvoice.readers.formats.workbooks import open_sheets, read_sheet
from crowdvoice.readers.options import ReadOptions
from crowdvoice.readers.sources import DELIMITED, JSON, WORKBOOKS, Source
from crowdvoice.readers.spool import Spool

HEAD_CHARACTERS = 100_000


@contextmanager
def new_spool(name: str, file_bytes: int | None = None) -> Iterator[Spool]:
    with tempfile.TemporaryFile() as scratch:
        yield Spool(name, scratch, file_bytes)


def spool_tables(source: Source, options: ReadOptions) -> Iterator[Spool]:
    """One spool for a file, or for each sheet of reviews. Each lasts until the next is asked."""
    sheets, others = open_sheets(source, options) if source.suffix in WORKBOOKS else ({}, [])
    size = source.path.stat().st_size
    for name, sheet in sheets.items():
        with new_spool(
            f"{source.name} [{name}]" if len(sheets) > 1 else source.name, size
        ) as spool:
            if others:
                spool.notes.append(f"Sheets with no text column are not read: {', '.join(others)}")
            read_sheet(sheet, spool)
            yield spool
    if not sheets:
        with new_spool(source.name, size) as spool:
            _read_file(source, options, spool)
            yield spool


def _read_file(source: Source, options: ReadOptions, spool: Spool) -> None:
    if source.suffix in WORKBOOKS:
        return
    if source.suffix == ".parquet":
        read_parquet_file(source, spool)
        return
    with source.text(options.encoding) as stream:
        head = stream.read(HEAD_CHARACTERS).removeprefix(BOM)
    if not options.encoding and not source.encoding.startswith("utf"):
        spool.notes.append(
            f"It is read as {source.encoding}. If letters look wrong, give --encoding"
        )
    if source.suffix in DELIMITED:
        read_delimited(source, options, spool, head)
    elif source.suffix in JSON or (head.startswith('{"') and OBJECT_LINE.match(head)):
        read_json(source, options, spool, head)
    elif _has_header(head, options):
        read_delimited(source, options, spool, head)
    else:
        spool.unit = "line"
        add_records(spool, ((n, {"text": line}) for n, line in source.lines(options.encoding)))


def _has_header(head: str, options: ReadOptions) -> bool:
    """Whether a text file is a table, as Excel's "Text (tab delimited)" is."""
    dialect = find_dialect(head, options)
    if dialect is None:
        return False
    if not names_text(dialect.header, options.texts):
        return dialect.delimiter == "\t" and could_be_reviews(dialect.header)
    if "text" in options.mapping:
        return True
    known = sum(key(cell) in KNOWN_KEYS for cell in dialect.header)
    return known > 1 or dialect.delimiter == "\t"
