"""Replaces folders whole: a reader finds the old files or the new, never a mix and never none."""

import ctypes
import errno
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from crowdvoice.core.hashing import hash_values

# From Linux's fcntl.h and fs.h. macOS's RENAME_SWAP has the same value as RENAME_EXCHANGE.
AT_FDCWD, RENAME_EXCHANGE = -100, 2


@contextmanager
def replacing_folders(scratch: Path, *targets: Path) -> Iterator[list[Path]]:
    """Yield an empty folder for each target. They take its place if the block ends well.

    `scratch` is on the targets' file system. What a killed command left there is cleared.
    """
    aside = scratch / hash_values(*map(str, targets))
    shutil.rmtree(aside, ignore_errors=True)
    folders = [aside / target.name for target in targets]
    with ExitStack() as cleanup, ExitStack() as undo:
        cleanup.callback(shutil.rmtree, aside, ignore_errors=True)
        for folder in folders:
            folder.mkdir(parents=True)
        yield folders
        for folder, target in zip(folders, targets, strict=True):
            target.mkdir(parents=True, exist_ok=True)
            exchange(folder, target)
            undo.callback(exchange, folder, target)
        undo.pop_all()


def exchange(first: Path, second: Path) -> None:
    """Swap two folders in one step, which Python's own `os` cannot do."""
    libc = ctypes.CDLL(None, use_errno=True)
    if sys.platform == "darwin":
        failed = libc.renamex_np(bytes(first), bytes(second), RENAME_EXCHANGE)
    else:
        failed = libc.renameat2(AT_FDCWD, bytes(first), AT_FDCWD, bytes(second), RENAME_EXCHANGE)
    if not failed:
        return
    if (code := ctypes.get_errno()) not in (errno.EINVAL, errno.ENOTSUP, errno.ENOSYS):
        raise OSError(code, os.strerror(code), str(second))
    # NFS has no such step, so there the folder is absent for an instant.
    parked = first.with_name(f"{first.name}.parked")
    second.rename(parked)
    first.rename(second)
    parked.rename(first)
