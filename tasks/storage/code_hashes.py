"""Hashes of the installed source, so that a result is made again when its code changes."""

from functools import cache
from importlib.resources import files
from pathlib import Path

from crowdvoice.core.hashing import hash_files


@cache
def code_hash(*sources: str) -> str:
    """Hash source files and folders, named by their paths in the checkout."""
    paths: list[Path] = []
    for source in sources:
        folder, _, inner = source.partition("/")
        package = folder if folder == "crowdvoice" else f"crowdvoice.{folder}"
        path = Path(str(files(package))) / inner
        found = sorted(path.rglob("*")) if path.is_dir() else [path]
        paths += [each for each in found if each.is_file() and "__pycache__" not in each.parts]
    return hash_files(paths)
