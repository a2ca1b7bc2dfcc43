"""How much of this machine a stage may use."""

from contextlib import suppress
from pathlib import Path

PARALLEL_STAGES = 2
# A process must have this much work to be worth its start, and may need this much memory.
ROWS_A_PROCESS, BYTES_A_PROCESS = 25_000, 1_500_000_000
CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def processes_for(rows: int, sharers: int = 1, is_awaited: bool = False) -> int:
    """For one of so many stages that run side by side. If others await it, it takes all cores."""
    if rows < 2 * ROWS_A_PROCESS:
        return 1
    import psutil
    from joblib import cpu_count

    memory = psutil.virtual_memory().available
    with suppress(OSError, ValueError):
        memory = min(memory, int(CONTAINER_LIMIT.read_text()))
    # The stage's own process needs memory too.
    room = min(
        cpu_count() // (1 if is_awaited else sharers), memory // sharers // BYTES_A_PROCESS - 1
    )
    return max(int(min(room, rows // ROWS_A_PROCESS)), 1)
