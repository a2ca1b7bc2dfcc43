"""Reads JSON Lines and JSON documents, one record at a time. NaN is taken, as Python writes it."""

import json
import re
from typing import IO, Any

from crowdvoice.core.errors import UserError
from crowdvoice.readers import limits
from crowdvoice.readers.cells import add_records
from crowdvoice.readers.formats.json_wrappers import Unwrapper, Values
from crowdvoice.readers.options import ReadOptions
from crowdvoice.readers.sources import Source
from crowdvoice.readers.spool import Spool

OBJECT_LINE = re.compile(r"^\{.*\}[ \t]*$", re.MULTILINE)
BETWEEN_VALUES = re.compile(r"[\s,\ufeff]*")
DECODER = json.JSONDecoder(strict=False)


def read_json(source: Source, options: ReadOptions, spool: Spool, head: str) -> None:
    start = head.lstrip()[:2]
    has_lines = source.suffix in (".jsonl", ".ndjson") or len(OBJECT_LINE.findall(head)) > 1
    is_array = start.startswith("[")
    unwrapper = Unwrapper(spool, options.texts)
    try:
        if has_lines and not is_array and start != "{\n":
            spool.unit = "line"
            add_records(spool, unwrapper.reviews(_line_values(source, options, spool), whole=False))
        else:
            with source.text(options.encoding) as stream:
                values = _Document(source.name, stream).values()
                add_records(spool, unwrapper.reviews(values, whole=not is_array))
    except RecursionError:
        raise UserError(f"{source.name} is nested too deep. Give it flat objects.") from None


def _line_values(source: Source, options: ReadOptions, spool: Spool) -> Values:
    for number, line in source.lines(options.encoding):
        try:
            yield number, DECODER.decode(line.rstrip().removesuffix(","))
        except (ValueError, RecursionError):
            spool.reject(number, "not valid JSON", line)


class _Document:
    """The elements of a top array, or else the top values, holding little more than one."""

    def __init__(self, name: str, stream: IO[str]) -> None:
        self._name = name
        self._stream = stream
        self._text = ""
        self._at = 0
        self._line = 1

    def values(self) -> Values:
        in_array = False
        while character := self._next_character():
            if character == "[]"[in_array]:
                in_array = not in_array
                self._advance(self._at + 1)
            else:
                yield self._line, self._decode()
        if in_array:
            raise self._invalid("its array is never closed", self._line)

    def _next_character(self) -> str:
        while True:
            gap = BETWEEN_VALUES.match(self._text, self._at)
            self._advance(gap.end() if gap else self._at)
            if self._at < len(self._text) or not self._read_more():
                return self._text[self._at : self._at + 1]

    def _decode(self) -> Any:
        while True:
            try:
                value, end = DECODER.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                line = self._line + self._text.count("\n", self._at, error.pos)
                # Only a fault in the last string or token can be the mere end of the buffer.
                is_cut = error.msg.startswith("Unterminated") or error.pos > len(self._text) - 20
                if not (is_cut and self._read_more()):
                    raise self._invalid(error.msg, line) from None
            except (ValueError, RecursionError):
                raise self._invalid("nested too deep, or a number too long", self._line) from None
            else:
                self._advance(end)
                return value

    def _read_more(self) -> bool:
        """Double what is held, so that a long value is parsed only a few times."""
        held = len(self._text) - self._at
        if held >= limits.MAX_OBJECT_CHARACTERS:
            raise UserError(
                f"{self._name}, line {self._line:,}: one value is over the limit of "
                f"{limits.MAX_OBJECT_CHARACTERS:,} characters. Save the reviews as JSON Lines, or "
                "as an array with nothing around it."
            )
        wanted = min(max(held, limits.BATCH_BYTES), limits.MAX_OBJECT_CHARACTERS - held)
        more = self._stream.read(wanted)
        self._text, self._at = self._text[self._at :] + more, 0
        return bool(more)

    def _advance(self, to: int) -> None:
        self._line += self._text.count("\n", self._at, to)
        self._at = to

    def _invalid(self, cause: str, line: int) -> UserError:
        return UserError(
            f"{self._name} is not valid JSON on line {line:,} ({cause}). Mend it, or export it "
            "again."
        )
