"""DVC empties dvc.lock and its own lock file before it writes them, so a kill would break them.

This replaces two of its internals with ones that write aside. DVC is pinned, and this is tested.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import IO, Any

from dvc import dvcfile, rwlock

from crowdvoice.core.files import replacing

_modify_in_place, _edit_in_place = dvcfile.modify_yaml, rwlock._edit_rwlock


def make_dvc_write_whole() -> None:
    dvcfile.modify_yaml, rwlock._edit_rwlock = _modify_aside, _edit_aside


@contextmanager
def _modify_aside(path: str, **options: Any) -> Iterator[Any]:
    with replacing(Path(path)) as temporary:
        if Path(path).exists():
            shutil.copyfile(path, temporary)
        with _modify_in_place(str(temporary), **options) as content:
            yield content


def _edit_aside(folder: str, file_system: object, hardlink: bool) -> Any:
    return _edit_in_place(folder, SimpleNamespace(join=os.path.join, open=_open_aside), hardlink)


@contextmanager
def _open_aside(path: str, mode: str = "r", encoding: str = "utf-8") -> Iterator[IO[Any]]:
    with ExitStack() as stack:
        target = stack.enter_context(replacing(Path(path))) if mode == "w" else Path(path)
        yield stack.enter_context(target.open(mode, encoding=encoding))
