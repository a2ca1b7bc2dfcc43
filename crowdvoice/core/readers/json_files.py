"""Reads JSON Lines, and JSON documents that hold an array of reviews."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import IO, Any

import ijson

from crowdvoice.core.errors import UserError
from crowdvoice.core.readers import limits
from crowdvoice.core.readers.cells import add_records
from crowdvoice.core.readers.headers import TEXT_NAMES, key, names_text
from crowdvoice.core.readers.options import ReadOptions
from crowdvoice.core.readers.sources import Source
from crowdvoice.core.readers.spool import Spool

OBJECT_LINE = re.compile(r"^\{.*\}[ \t]*$", re.MULTILINE)
# How far into a document the array of reviews is looked for.
SEARCH_EVENTS = 100_000
MAX_DEPTH = 100


def read_json(source: Source, options: ReadOptions, spool: Spool, head: str) -> None:
    start = head.lstrip()[:1]
    if not start:
        return
    has_lines = source.suffix in (".jsonl", ".ndjson") or len(OBJECT_LINE.findall(head)) > 1
    is_indented = head.lstrip().startswith("{\n")
    if has_lines and start != "[" and not is_indented:
        add_records(spool, _line_records(source, options, spool))
        return
    try:
        add_records(spool, _document_records(source, options, spool))
    except (ijson.JSONError, RecursionError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise UserError(
            f"{source.name} is not valid JSON ({cause}). Mend it, or export it again."
        ) from None


def _line_records(source: Source, options: ReadOptions, spool: Spool) -> Iterator[dict[str, Any]]:
    for number, line in source.lines(options.encoding):
        try:
            record = json.loads(line.rstrip().removesuffix(","), strict=False)
        except (ValueError, RecursionError):
            spool.reject(number, "not valid JSON", line)
            continue
        if isinstance(record, dict):
            yield record
        else:
            spool.reject(number, "not a JSON object", line)


def _document_records(
    source: Source, options: ReadOptions, spool: Spool
) -> Iterator[dict[str, Any]]:
    with source.text(options.encoding) as stream:
        prefix = _find_reviews(_Utf8(source, stream), options)
    with source.text(options.encoding) as stream:
        utf8 = _Utf8(source, stream)
        for number, value in enumerate(ijson.items(utf8, prefix, multiple_values=True), 1):
            utf8.since_record = 0
            if isinstance(value, dict):
                yield value
            elif isinstance(value, str):
                yield {"text": value}
            else:
                spool.reject(number, "not a JSON object", json.dumps(value, default=str))


def _find_reviews(stream: "_Utf8", options: ReadOptions) -> str:
    """The ijson prefix of the reviews: the top array, a wrapped one, or the top objects."""
    arrays: list[str] = []
    for prefix, event, value in islice(ijson.parse(stream, multiple_values=True), SEARCH_EVENTS):
        if prefix.count(".") > MAX_DEPTH:
            raise RecursionError(f"nested over {MAX_DEPTH} deep")
        if event == "start_array" and not prefix:
            return "item"
        if event == "string" and key(prefix) in TEXT_NAMES:
            return ""
        if event == "start_map" and prefix.endswith(".item") and prefix not in arrays:
            arrays.append(prefix)
        if event == "map_key" and prefix in arrays and names_text([value], options.mapping):
            return str(prefix)
    return arrays[0] if arrays else ""


class _Utf8:
    """Decoded text as the UTF-8 that ijson reads, refused when one record has no end in sight."""

    def __init__(self, source: Source, stream: IO[str]) -> None:
        self._source = source
        self._stream = stream
        self.since_record = 0

    def read(self, size: int) -> bytes:
        text = self._stream.read(size)
        if not self.since_record:
            text = text.removeprefix("\ufeff")
        self.since_record += len(text)
        if self.since_record > limits.MAX_LINE_CHARACTERS:
            raise UserError(
                f"{self._source.name} has a record over the limit of "
                f"{limits.MAX_LINE_CHARACTERS:,} characters. Give it one object for each review."
            )
        return text.encode()
