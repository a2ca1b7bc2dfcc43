"""Groups small parts into packs, so that a stage opens one file for a month or two of them."""

from collections.abc import Iterator, Mapping

from crowdvoice.core.hashing import hash_fraction, hash_values
from crowdvoice.store.journal import part_stamp

# A pack has twice as many on average.
MIN_PARTS = 32
# Past this, opening its parts costs little beside reading them.
MAX_BYTES = 32_000_000


def plan_files(sizes: Mapping[str, int]) -> dict[str, list[str]]:
    """The parts that each prepared file holds, by its name. All are in order of arrival."""
    files = {}
    for run, is_closed in _runs(list(sizes)):
        if is_closed and sum(map(sizes.__getitem__, run)) <= MAX_BYTES:
            files[f"{part_stamp(run[0])}-{hash_values(*run)}"] = run
        else:
            files |= {part: [part] for part in run}
    return files


def _runs(parts: list[str]) -> Iterator[tuple[list[str], bool]]:
    """A part's name says if it closes a run. By count, one removal would shift all later runs."""
    run = []
    for part in parts:
        run.append(part)
        if len(run) >= MIN_PARTS and hash_fraction(part_stamp(part)) * MIN_PARTS < 1:
            yield run, True
            run = []
    yield run, False
