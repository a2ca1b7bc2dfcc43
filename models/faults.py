"""Tells a fault of the machine from a fault of a method, which may cost that method its place."""

import re
from collections.abc import Iterator

from crowdvoice.core.errors import CrowdvoiceError, TransientError

# torch, safetensors and Python's threads raise these as plain errors, so only the words tell.
OUT_OF_MEMORY = re.compile(r"out of memory|allocate memory|not enough memory|bad_alloc", re.I)
BROKEN_MACHINE = re.compile(r"CUDA (driver )?error|CU[A-Z]+_STATUS_|start new thread|\(os error \d")


def machine_fault(error: BaseException) -> TransientError | None:
    """The error to report, if memory, a disk, a GPU, the network or the installation caused it."""
    for cause in causes(error):
        if isinstance(cause, TransientError):
            return cause
        if isinstance(cause, CrowdvoiceError):
            return None
        # A KeyError or a ValueError may quote a review, which can say anything.
        said = "" if isinstance(cause, LookupError | ValueError) else str(cause)
        if isinstance(cause, MemoryError) or OUT_OF_MEMORY.search(said):
            return TransientError("It ran out of memory. Add some, or lower snapshot.max_reviews.")
        if isinstance(cause, OSError | ImportError) or BROKEN_MACHINE.search(said):
            return TransientError(f"A fault of this machine stopped it: {summary(cause)}.")
    return None


def causes(error: BaseException) -> Iterator[BaseException]:
    """The error, and each one that it was raised from."""
    cause: BaseException | None = error
    while cause:
        yield cause
        cause = cause.__cause__


def summary(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0].rstrip(". ") or type(error).__name__
