"""Measures this process's memory, and gives back what it no longer uses."""

import ctypes
import gc
import re
import resource
from contextlib import suppress
from pathlib import Path

import psutil
import pyarrow as pa

# Below this there is too little to gain for the time that a collection takes.
LIGHT_BYTES = 500_000_000
OWN_PROCESS = Path("/proc/self")


def resident_bytes() -> int:
    return int(psutil.Process().memory_info().rss)


def reset_peak() -> None:
    """Only Linux can. Elsewhere the peak is that of the process's whole life."""
    with suppress(OSError):
        (OWN_PROCESS / "clear_refs").write_text("5")


def peak_bytes() -> int:
    with suppress(OSError):
        # Linux's own `ru_maxrss` is never less than the parent's size when it started this process.
        if found := re.search(rb"VmHWM:\s*(\d+) kB", (OWN_PROCESS / "status").read_bytes()):
            return int(found[1]) * 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def give_back() -> None:
    """Arrow and the C library both keep freed memory for their next use."""
    if resident_bytes() > LIGHT_BYTES:
        gc.collect()
        # What outlives a stage is its imports and caches, which need not be searched again.
        gc.freeze()
        pa.default_memory_pool().release_unused()
        if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
            trim(0)
