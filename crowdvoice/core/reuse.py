"""Takes unchanged files over from a folder that is being replaced, as hard links."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from crowdvoice.core.files import read_json, write_json
from crowdvoice.core.hashing import hash_values

# Each file, with whatever its writer must know of it later.
Written = dict[Path, str]


class Reuse:
    """The `ledger` says what each file of the `old` folder was made from, and how it was left.

    A file that anyone has touched since is written again. So is every file once `code` changes.
    """

    def __init__(self, ledger: Path, old: Path, new: Path, code: str) -> None:
        self._ledger, self._old, self._new, self._code = ledger, old, new, code
        self._before: dict[str, list[list[str]]] = {}
        with suppress(FileNotFoundError):
            self._before = read_json(ledger)["files"]
        self._now: dict[str, list[list[str]]] = {}

    def files(self, source: object, write: Callable[[], Written]) -> Written:
        """`source` stands for all that decides their names and their contents."""
        key = hash_values(self._code, source)
        found = self._linked(self._before.get(key, [])) or write()
        self._now[key] = [
            [str(path.relative_to(self._new)), _state(path), note] for path, note in found.items()
        ]
        return found

    def save(self) -> None:
        write_json(self._ledger, {"files": self._now})

    def _linked(self, entries: list[list[str]]) -> Written:
        """All or none. Some file systems have no links."""
        linked: Written = {}
        with suppress(OSError):
            if all(_state(self._old / name) == state for name, state, _ in entries):
                for name, _, note in entries:
                    (self._new / name).hardlink_to(self._old / name)
                    linked[self._new / name] = note
                return linked
        # Or writing them would change the old folder too.
        for path in linked:
            path.unlink()
        return {}


def _state(path: Path) -> str:
    status = path.stat()
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns}"
