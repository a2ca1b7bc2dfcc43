"""Finds the files behind paths, folders and archives, and opens each as bytes, text or lines."""

import codecs
import gzip
import io
import logging
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import islice
from pathlib import Path, PurePath
from typing import IO, cast

import chardet

from crowdvoice.core.addresses import is_address, shown
from crowdvoice.core.errors import UserError
from crowdvoice.core.messages import listed
from crowdvoice.readers import limits

log = logging.getLogger(__name__)

DELIMITED = (".csv", ".tsv")
JSON = (".json", ".jsonl", ".ndjson")
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
PAGES = (".html", ".htm")
SUFFIXES = (*DELIMITED, *JSON, ".parquet", *WORKBOOKS, ".txt", *PAGES)
# Text files that come with a data set and hold no reviews.
NOTICES = ("readme", "license", "licence", "changelog")
# What Excel and exports write, in Europe and in East Asia.
ENCODINGS = (
    *("utf-8", "utf-16", "cp1250", "cp1251", "cp1252", "cp1254"),
    *("gb18030", "big5hkscs", "cp932", "cp949"),
)
TELLING_LINES, PIECE_BYTES = 100, 2**16

Opener = Callable[[], AbstractContextManager[IO[bytes]]]


@dataclass(frozen=True)
class Source:
    """One file, on disk or inside an archive.

    Attributes:
        name: how messages name it.
        file: its own name, without `.gz`.
        path: the file that holds it, on disk or at an address.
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

    @cached_property
    def encoding(self) -> str:
        """Only lines that are not plain ASCII say anything of it."""
        with self.binary() as stream:
            sample = b"".join(
                islice((x for x in _pieces(stream) if not x.isascii()), TELLING_LINES)
            )
        # chardet takes UTF-8 with one damaged byte for another encoding, which garbles every line.
        letters = [x for x in sample.decode("utf-8", "replace") if not x.isascii()]
        if letters.count("\ufffd") * 2 <= len(letters):
            return "utf-8-sig"
        found = chardet.detect(
            sample, include_encodings=ENCODINGS, no_match_encoding="utf-8", compat_names=False
        )
        return found["encoding"] or "utf-8"

    @contextmanager
    def text(self, encoding: str | None) -> Iterator[IO[str]]:
        """The decoded text, with every kind of line end read as a line feed."""
        encoding = encoding or self.encoding
        try:
            with self.binary() as stream:
                yield io.TextIOWrapper(stream, encoding)
        except UnicodeError:
            raise UserError(
                f"{self.name}, line {self._first_bad_line(encoding):,}: it is not "
                f"{encoding.removesuffix('-sig')} text there. Mend that line, or name the file's "
                "encoding with --encoding."
            ) from None

    def _first_bad_line(self, encoding: str) -> int:
        line = 1
        with self.binary() as stream, suppress(UnicodeError):
            for text in codecs.iterdecode(_pieces(stream), encoding):
                line += text.count("\n")
        return line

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


def _pieces(stream: IO[bytes]) -> Iterator[bytes]:
    """Its lines, a long one in several."""
    return iter(partial(stream.readline, PIECE_BYTES), b"")


def check_expansion(name: str, packed_bytes: int, unpacked_bytes: int) -> None:
    if unpacked_bytes > max(limits.FREE_EXPANSION_BYTES, packed_bytes * limits.MAX_EXPANSION):
        raise UserError(
            f"{name} unpacks to over {limits.MAX_EXPANSION} times its size, which is the limit. "
            "If you trust it, unpack it or save it as .csv, and import that."
        )


def damaged(name: str, error: Exception) -> UserError:
    return UserError(f"{name} is damaged or cut short ({error}). Download or pack it again.")


def find_sources(paths: Iterable[Path]) -> list[Source]:
    """Every file that the paths name or hold, in the order given and then by name."""
    sources = []
    for path in paths:
        if path.is_dir():
            found = [source for file in _folder_files(path) for source in _file_sources(file)]
        elif path.is_file():
            found = _file_sources(path)
        elif path.exists():
            raise UserError(f"{path} is not a regular file. Save it to a file first.")
        else:
            raise UserError(f"There is no file {path}. Check its name and the current folder.")
        if not found:
            raise UserError(f"{path} holds no file that ends in {', '.join(SUFFIXES)}.")
        sources += found
    return sources


def offered_names(names: Iterable[PurePath]) -> list[PurePath]:
    """Of a folder's files, those that someone meant to be read, whether or not they can be."""
    notices = {stem + suffix for stem in NOTICES for suffix in ("", ".md", ".txt")}
    return [name for name in _visible(names) if name.name.lower() not in notices]


def _file_sources(path: Path) -> list[Source]:
    if path.suffix.lower() == ".zip":
        return _zip_sources(path)
    source = _source(_named(path), PurePath(path.name), path, lambda: path.open("rb"))
    if source.suffix not in (*SUFFIXES, ""):
        raise UserError(
            f"Cannot tell the format of {path}. Its name must end in {', '.join(SUFFIXES)}, "
            "with or without .gz, or in .zip."
        )
    return [source]


def _named(path: Path) -> str:
    return shown(str(path)) if is_address(str(path)) else str(path)


def _source(name: str, file: PurePath, path: Path, opener: Opener) -> Source:
    if file.suffix.lower() != ".gz":
        return Source(name, file, path, opener)
    return Source(name, file.with_suffix(""), path, _unpacking(name, opener, path.stat().st_size))


def _unpacking(name: str, opener: Opener, packed_bytes: int) -> Opener:
    @cache
    def check_size() -> None:
        """A gzip file states no reliable size. Counting it is far quicker than parsing it."""
        with opener() as packed, gzip.open(packed) as stream:
            while stream.read(limits.BATCH_BYTES):
                check_expansion(name, packed_bytes, stream.tell())

    @contextmanager
    def unpack() -> Iterator[IO[bytes]]:
        check_size()
        with opener() as packed, gzip.open(packed) as stream:
            yield cast("IO[bytes]", stream)

    return unpack


def _folder_files(folder: Path) -> list[Path]:
    files = [
        PurePath(*path.parts[len(folder.parts) :]) for path in folder.rglob("*") if path.is_file()
    ]
    return [folder / str(name) for name in _readable(folder, files, (*SUFFIXES, ".zip"))]


def _zip_sources(path: Path) -> list[Source]:
    try:
        with path.open("rb") as file, zipfile.ZipFile(file) as archive:
            entries = [entry for entry in archive.infolist() if not entry.is_dir()]
    except zipfile.BadZipFile as error:
        raise damaged(_named(path), error) from None
    check_expansion(_named(path), path.stat().st_size, sum(entry.file_size for entry in entries))
    members = {PurePath(entry.filename): entry for entry in entries}
    return [
        _source(f"{_named(path)}/{name}", name, path, partial(_open_member, path, members[name]))
        for name in _readable(path, members, SUFFIXES)
    ]


@contextmanager
def _open_member(path: Path, member: zipfile.ZipInfo) -> Iterator[IO[bytes]]:
    with path.open("rb") as file, zipfile.ZipFile(file) as archive:
        try:
            stream = archive.open(member)
        except RuntimeError:
            raise UserError(
                f"{path} needs a password or is packed in an unusual way. Unpack it first."
            ) from None
        yield stream


def _readable(holder: Path, names: Iterable[PurePath], suffixes: tuple[str, ...]) -> list[PurePath]:
    """The names worth reading, sorted. The others are named in a warning, unless hidden."""
    readable, skipped = [], []
    for name in _visible(names):
        if _plain(name).suffix in suffixes and _plain(name).stem not in NOTICES:
            readable.append(name)
        else:
            skipped.append(str(name))
    if skipped and readable:
        log.warning("%s: skipped %s", _named(holder), listed(skipped))
    return readable


def _visible(names: Iterable[PurePath]) -> list[PurePath]:
    visible = sorted(name for name in names if not _is_hidden(name))
    # A browser saves a page's scripts and frames beside it.
    assets = {f"{name.stem}_files" for name in visible if name.suffix.lower() in PAGES}
    return [name for name in visible if assets.isdisjoint(name.parts)]


def _plain(name: PurePath) -> PurePath:
    return PurePath(name.name.lower().removesuffix(".gz"))


def _is_hidden(name: PurePath) -> bool:
    return any(part.startswith((".", "~$", "__MACOSX")) for part in name.parts)
