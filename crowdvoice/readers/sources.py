"""One file to read, on disk or in an archive, as bytes, text or lines."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePath
from typing import IO

from crowdvoice.core.errors import UserError
from crowdvoice.readers import limits

DELIMITED = (".csv", ".tsv")
JSON = (".json", ".jsonl", ".ndjson")
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
PAGES = (".html", ".htm")
SUFFIXES = (*DELIMITED, *JSON, ".parquet", *WORKBOOKS, ".txt", *PAGES)

Opener = Callable[[], AbstractContextManager[IO[bytes]]]


@dataclass(frozen=True)
class Source:
    """One file, on disk or inside an archive.

    Attributes:
        name: how messages name it.
        file: its own name, without `.gz`.
        path: the file on disk that holds it.
    """

    name: str
    file: PurePath
    path: Path
    open: Opener

    @property
    def suffix(self) -> str:
        return self.file.suffix.lower()

    @contextmanager
    def binary(self) -> Iterator[IO[bytes]]:
        try:
            with self.open() as stream:
                yield stream
        except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile) as error:
            raise damaged(self.name, error) from None

    @contextmanager
    def text(self, encoding: str | None) -> Iterator[IO[str]]:
        """The decoded text, with every kind of line end read as a line feed."""
        try:
            with self.binary() as stream:
                yield io.TextIOWrapper(stream, encoding or "utf-8-sig")
        except UnicodeError:
            raise UserError(
                f"{self.name} is not {encoding or 'UTF-8'} text. Name its encoding with "
                "--encoding: cp1252 for Western Windows, gb18030 for Chinese, utf-16 for "
                "Excel's Unicode text."
            ) from None

    def read_line(self, stream: IO[str]) -> str:
        line = stream.readline(limits.MAX_LINE_CHARACTERS)
        if len(line) == limits.MAX_LINE_CHARACTERS:
            raise UserError(
                f"{self.name} has a line over the limit of {limits.MAX_LINE_CHARACTERS:,} "
                "characters. Check that it is a file of reviews, with one to a line."
            )
        return line

    def lines(self, encoding: str | None) -> Iterator[tuple[int, str]]:
        """The lines that are not blank, with their numbers and without their line ends."""
        with self.text(encoding) as stream:
            for number, line in enumerate(iter(partial(self.read_line, stream), ""), 1):
                # Files joined with `cat` keep their byte-order marks.
                line = line.removeprefix("\ufeff").removesuffix("\n")
                if line.strip():
                    yield number, line


def check_expansion(name: str, packed_bytes: int, unpacked_bytes: int) -> None:
    if unpacked_bytes > max(limits.FREE_EXPANSION_BYTES, packed_bytes * limits.MAX_EXPANSION):
        raise UserError(
            f"{name} unpacks to over {limits.MAX_EXPANSION} times its size, which is the limit. "
            "If you trust it, unpack it or save it as .csv, and import that."
        )


def damaged(name: str, error: Exception) -> UserError:
    return UserError(f"{name} is damaged or cut short ({error}). Download or pack it again.")
