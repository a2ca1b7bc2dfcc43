"""Reads spreadsheets."""

import fnmatch
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from itertools import chain, islice

from python_calamine import CalamineError, CalamineWorkbook

from crowdvoice.core.errors import UserError
from crowdvoice.core.readers import limits
from crowdvoice.core.readers.cells import add_grid, grid, in_batches, to_text
from crowdvoice.core.readers.headers import (
    HEADER_SEARCH_ROWS,
    column_names,
    find_header,
    names_text,
)
from crowdvoice.core.readers.options import ReadOptions
from crowdvoice.core.readers.sources import Source, check_expansion
from crowdvoice.core.readers.spool import Spool

Rows = Iterator[list[str]]
LAST_CELL = re.compile(r'<dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"')


def open_sheets(source: Source, options: ReadOptions) -> tuple[dict[str, Rows], list[str]]:
    """The rows of each sheet that holds reviews, header first, and the other sheets' names.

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
    wanted = [name for name, (header, _) in sheets.items() if names_text(header, options.mapping)]
    rows = {name: chain([sheets[name][0]], sheets[name][1]) for name in wanted or list(sheets)[:1]}
    return dict(rows), [name for name in sheets if name not in rows]


def read_sheet(rows: Rows, spool: Spool) -> None:
    header = next(rows)
    spool.check_width(len(header))
    for batch in in_batches(rows):
        add_grid(spool, grid(batch, column_names(header)), header)


def _from_header(
    workbook: CalamineWorkbook, name: str, options: ReadOptions
) -> tuple[list[str], Rows] | None:
    sheet = workbook.get_sheet_by_name(name)
    if not sheet.height:
        return None
    cells = ([_cell_text(cell) for cell in row] for row in sheet.iter_rows())
    rows = (row for row in cells if any(cell.strip() for cell in row))
    head = list(islice(rows, HEADER_SEARCH_ROWS))
    if not head:
        return None
    index, _ = find_header(head, options.mapping)
    return head[index], chain(head[index + 1 :], rows)


def _cell_text(cell: object) -> str:
    return (to_text(cell) or "").replace("\r\n", "\n").replace("\r", "\n")


def _check_size(source: Source, content: io.BytesIO) -> None:
    packed = unpacked = content.getbuffer().nbytes
    if zipfile.is_zipfile(content):
        archive = zipfile.ZipFile(content)
        unpacked = sum(entry.file_size for entry in archive.infolist())
        _check_extents(source, archive)
    content.seek(0)
    check_expansion(source.name, packed, unpacked)
    if unpacked >= limits.MAX_WORKBOOK_BYTES:
        raise UserError(
            f"{source.name} unpacks to over {limits.MAX_WORKBOOK_BYTES:,} bytes, the limit for a "
            "workbook. Save it as .csv, which has no such limit."
        )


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
