"""Hashes that are the same in every process and on every machine."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

HASH_BYTES = 10


def hash_text(text: str) -> str:
    """Twenty hex digits: a billion texts clash with odds under one in a million."""
    return hashlib.blake2b(text.encode(), digest_size=HASH_BYTES).hexdigest()


def hash_values(*values: object) -> str:
    """Hash strings, numbers and containers of them, in order."""
    return hash_text(repr(values))


def hash_fraction(*values: object) -> float:
    """A number in [0, 1) that stands in for a random draw, but depends on the values alone."""
    return int(hash_values(*values)[:12], 16) / 16**12


def hash_files(paths: Iterable[Path]) -> str:
    """Hash the files' contents, in the order given."""
    digests = []
    for path in paths:
        with path.open("rb") as file:
            digests.append(hashlib.file_digest(file, "sha256").hexdigest())
    return hash_values(*digests)
