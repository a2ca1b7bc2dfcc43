"""Reads spreadsheets."""

import fnmatch
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
from python_calamine import CalamineError, CalamineWorkbook

from crowdvoice.core.errors import UserError
from crowdvoice.readers import limits
from crowdvoice.readers.cells import add_grid, grid, in_batches, to_text
from crowdvoice.readers.columns.header_rows import HEADER_SEARCH_ROWS, NO_HEADER, find_header
from crowdvoice.readers.columns.headers import column_names, names_text
from crowdvoice.readers.columns.text_columns import could_be_reviews
from crowdvoice.readers.options import ReadOptions
from crowdvoice.readers.sources import Source, check_expansion
from crowdvoice.readers.spool import Spool

SHARED_STRINGS = "xl/sharedStrings.xml"
STRING_START = re.compile(rb"<(?:\w+:)?si[ />]")
STRING_CELL = re.compile(rb"""\st=["']s["'][^<>]{0,200}>\s*<(?:\w+:)?v>(\d{1,9})<""")
LAST_CELL = re.compile(r'<dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"')


class Sheet(NamedTuple):
    """Its header, the row above that, and the rows below with their numbers."""

    header: list[str]
    above: list[str]
    rows: Iterator[tuple[int, list[str]]]


def open_sheets(source: Source, options: ReadOptions) -> tuple[dict[str, Sheet], list[str]]:
    """Each sheet that holds reviews, and the other sheets' names.

    If no sheet has a text column, the first is given, so that its columns can be named in the
    message.
    """
    with source.binary() as stream:
        content = io.BytesIO(stream.read(limits.MAX_WORKBOOK_BYTES))
    try:
        _check_size(source, content)
        workbook = CalamineWorkbook.from_filelike(content)
        found = {name: _from_header(workbook, name, options) for name in workbook.sheet_names}
    except (CalamineError, zipfile.BadZipFile, zlib.error) as error:
        raise UserError(
            f"{source.name} cannot be read as a workbook ({error}). Save it again as .xlsx with "
            "no password, or as .csv."
        ) from None
    sheets = {name: sheet for name, sheet in found.items() if sheet}
    wanted = [name for name, each in sheets.items() if names_text(each.header, options.texts)]
    wanted = wanted or [name for name, each in sheets.items() if could_be_reviews(each.header)]
    chosen = {name: sheets[name] for name in wanted or list(sheets)[:1]}
    return chosen, [name for name in sheets if name not in chosen]


def read_sheet(sheet: Sheet, spool: Spool) -> None:
    spool.check_width(len(sheet.header))
    names = column_names(sheet.header)
    spool.name_columns(names, sheet.header, sheet.above)
    for batch in in_batches(sheet.rows, lambda each: each[1]):
        numbers, rows = zip(*batch, strict=True)
        add_grid(spool, grid(rows, names), sheet.header, np.array(numbers))


def _from_header(workbook: CalamineWorkbook, name: str, options: ReadOptions) -> Sheet | None:
    sheet = workbook.get_sheet_by_name(name)
    if not sheet.height:
        return None
    cells = ([_cell_text(cell) for cell in row] for row in sheet.iter_rows())
    rows = ((n, row) for n, row in enumerate(cells, 1) if any(cell.strip() for cell in row))
    head = list(islice(rows, HEADER_SEARCH_ROWS))
    if not head:
        return None
    index, _ = find_header([row for _, row in head], options)
    if index == NO_HEADER:
        return Sheet([""] * len(head[0][1]), [], chain(head, rows))
    above = head[index - 1][1] if index else []
    return Sheet(head[index][1], above, chain(head[index + 1 :], rows))


def _cell_text(cell: object) -> str:
    return (to_text(cell) or "").replace("\r\n", "\n").replace("\r", "\n")


def _check_size(source: Source, content: io.BytesIO) -> None:
    packed = unpacked = content.getbuffer().nbytes
    if zipfile.is_zipfile(content):
        archive = zipfile.ZipFile(content)
        unpacked = sum(entry.file_size for entry in archive.infolist())
        check_expansion(source.name, packed, unpacked)
        _check_extents(source, archive)
        unpacked = max(unpacked, _shared_string_bytes(archive))
    content.seek(0)
    check_expansion(source.name, packed, unpacked)
    if unpacked >= limits.MAX_WORKBOOK_BYTES:
        raise UserError(
            f"{source.name} unpacks to over {limits.MAX_WORKBOOK_BYTES:,} bytes, the limit for a "
            "workbook. Save it as .csv, which has no such limit."
        )


def _shared_string_bytes(archive: zipfile.ZipFile) -> int:
    """A text is saved once however many cells hold it, but is loaded once for each."""
    if SHARED_STRINGS not in archive.namelist():
        return 0
    sizes = dict(enumerate(map(len, STRING_START.split(archive.read(SHARED_STRINGS))[1:])))
    sheets = map(archive.read, fnmatch.filter(archive.namelist(), "xl/worksheets/*.xml"))
    return sum(sizes.get(int(n), 0) for sheet in sheets for n in STRING_CELL.findall(sheet))


def _check_extents(source: Source, archive: zipfile.ZipFile) -> None:
    """A sheet is loaded as a rectangle, which one stray cell far away makes enormous."""
    for name in fnmatch.filter(archive.namelist(), "xl/worksheets/*.xml"):
        with archive.open(name) as sheet:
            corner = LAST_CELL.search(sheet.read(4096).decode("latin-1"))
        if corner is None:
            continue
        columns = sum((ord(letter) - 64) * 26**n for n, letter in enumerate(corner[1][::-1]))
        if columns * int(corner[2]) > limits.MAX_SHEET_CELLS:
            raise UserError(
                f"{source.name} has a sheet that reaches cell {corner[1]}{corner[2]}, over the "
                f"limit of {limits.MAX_SHEET_CELLS:,} cells. Delete the unused rows and columns, "
                "or save it as .csv."
            )
