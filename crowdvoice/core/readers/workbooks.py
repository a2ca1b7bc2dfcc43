"""Reads spreadsheets."""

import io
import zipfile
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
    except (CalamineError, zipfile.BadZipFile) as error:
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
        unpacked = sum(entry.file_size for entry in zipfile.ZipFile(content).infolist())
    content.seek(0)
    check_expansion(source.name, packed, unpacked)
    if unpacked >= limits.MAX_WORKBOOK_BYTES:
        raise UserError(
            f"{source.name} unpacks to over {limits.MAX_WORKBOOK_BYTES:,} bytes, the limit for a "
            "workbook. Save it as .csv, which has no such limit."
        )
