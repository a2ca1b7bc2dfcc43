"""Times a refresh of the same reviews, stored in one part and in many.

Usage: python -m crowdvoice.bench.scale.many_parts [PARTS] [MIRROR]
"""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from crowdvoice.bench.scale import runs
from crowdvoice.bench.scale.store import Generator
from crowdvoice.config.params_file import add_missing_sections
from crowdvoice.core.workspace import Workspace

ROWS_A_PART = 10
SETTINGS = runs.SETTINGS | {"encoder": "word2vec", "embed": {"epochs": 1}}


def refresh_seconds(generator: Generator, parts: int, rows: int) -> float:
    reviews = next(generator.batches(rows)).assign(domain="shop")
    with TemporaryDirectory(dir=".") as folder:
        runs.watch(["init", f"{folder}/shop"])
        workspace = Workspace.open(Path(folder, "shop"))
        workspace.params.write_text(json.dumps(SETTINGS))
        add_missing_sections(workspace.params)
        runs.import_and_run(workspace, (reviews[at::parts] for at in range(parts)))
        new = next(generator.batches(ROWS_A_PART, seed=1)).assign(domain="shop")
        refresh = runs.import_and_run(workspace, [new])
    sys.stdout.write(f"{refresh.steps}\n")
    return refresh.whole.seconds


def main(parts: int, mirror: str | None) -> None:
    generator = Generator.from_data_sets(mirror)
    for count in (parts, 1):
        seconds = refresh_seconds(generator, count, parts * ROWS_A_PART)
        sys.stdout.write(f"A refresh of {count:,} parts: {seconds:.0f} seconds\n")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 2000, next(iter(sys.argv[2:]), None))
