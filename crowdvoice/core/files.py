"""Stored files: written whole or not at all, stamped with the format version, checked when read."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from crowdvoice.core.errors import UserError

FORMAT_VERSION = 2


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path, which becomes `path` if the block ends without an error."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        yield temporary
        move_durably(temporary, path)
    finally:
        temporary.unlink(missing_ok=True)


def remove_leftovers(*folders: Path) -> None:
    """The temporary files of a killed command. Hold the workspace lock."""
    for folder in folders:
        for path in folder.rglob(".*.tmp"):
            if not path.is_dir():
                path.unlink()


def move_durably(source: Path, target: Path) -> None:
    """Rename a file once its bytes are on disk, so a power cut cannot leave half of it."""
    with source.open("rb") as file:
        os.fsync(file.fileno())
    source.replace(target)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as temporary:
        temporary.write_text(text, encoding="utf-8")


def write_json(path: Path, content: Mapping[str, Any]) -> None:
    stamped = {"format_version": FORMAT_VERSION, **content}
    write_text(path, json.dumps(stamped, indent=1, ensure_ascii=False, allow_nan=False) + "\n")


def read_json(path: Path) -> dict[str, Any]:
    content: dict[str, Any] = json.loads(path.read_text(encoding="utf-8"))
    require_known_format(content.pop("format_version"), path)
    return content


def require_known_format(version: int, what: object) -> None:
    """Refuse what a newer release wrote, rather than misread it."""
    if version > FORMAT_VERSION:
        raise UserError(
            f"{what} has format version {version}, and this crowdvoice reads up to "
            f"{FORMAT_VERSION}. Upgrade crowdvoice."
        )
