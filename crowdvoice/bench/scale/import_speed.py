"""Times the import of a large CSV against pandas reading it and writing Parquet.

    python -m crowdvoice.bench.scale.import_speed [--rows 1000000] [--repeats 3]

Each side runs as a whole process, start-up included. The reviews are random words.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

WORDS = 5_000
WORDS_PER_REVIEW = (5, 120)
CHUNK_ROWS = 20_000
PANDAS = "import sys, pandas; pandas.read_csv(sys.argv[1]).to_parquet(sys.argv[2])"


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_megabytes: float


def write_reviews(path: Path, rows: int) -> None:
    """A CSV with no id column, so that every row's id has to be computed."""
    import numpy as np
    import pandas as pd

    random = np.random.default_rng(0)
    letters = list("abcdefghijklmnopqrstuvwxyz")
    words = ["".join(random.choice(letters, random.integers(2, 8))) for _ in range(WORDS)]
    vocabulary = np.array([*words, *["well,"] * 150, *['"so"'] * 5, *["end.\n"] * 5], object)

    def phrases(count: int, shortest: int, longest: int) -> list[str]:
        drawn = random.choice(vocabulary, (count, longest))
        lengths = random.integers(shortest, longest, count)
        return [" ".join(row[:length]) for row, length in zip(drawn, lengths, strict=True)]

    for start in range(0, rows, CHUNK_ROWS):
        count = min(CHUNK_ROWS, rows - start)
        columns = {
            "product_id": [f"B{n:09}" for n in random.integers(0, 20_000, count)],
            "reviewer": [f"user{n}" for n in random.integers(0, rows, count)],
            "rating": random.integers(1, 6, count),
            "date": np.datetime64("2015-01-01") + random.integers(0, 3_650, count),
            "title": phrases(count, 1, 6),
            "text": phrases(count, *WORDS_PER_REVIEW),
            "country": random.choice(["US", "GB", "CA"], count),
        }
        pd.DataFrame(columns).to_csv(path, mode="a", header=not start, index=False)


def measure(*arguments: object) -> Cost:
    """What one Python process costs."""
    started = time.perf_counter()
    process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{arguments} failed")
    seconds = time.perf_counter() - started
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)


def measure_round(reviews: Path) -> dict[str, Cost]:
    with tempfile.TemporaryDirectory() as name:
        workspace = Path(name)
        (workspace / "params.yaml").write_text("{}\n")
        (workspace / "dvc.yaml").write_text("stages: {}\n")
        importing = ("-m", "crowdvoice", "import", reviews, "-w", workspace)
        return {
            "pandas": measure("-c", PANDAS, reviews, workspace / "pandas.parquet"),
            "import": measure(*importing),
            "import again": measure(*importing),
        }


def summarise(costs: list[Cost]) -> Cost:
    seconds, cpu_seconds, peaks = zip(*costs, strict=True)
    return Cost(statistics.median(seconds), statistics.median(cpu_seconds), max(peaks))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        reviews = Path(folder) / "reviews.csv"
        # A child's peak memory starts from its parent's, so this process stays small.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(write_reviews, reviews, arguments.rows).result()
        lines = [f"{arguments.rows:,} rows, {reviews.stat().st_size / 1e6:.0f} MB"]
        rounds = [measure_round(reviews) for _ in range(arguments.repeats)]
    costs = {side: summarise([each[side] for each in rounds]) for side in rounds[0]}
    for side, cost in costs.items():
        lines.append(
            f"{side:<13}{cost.seconds:6.1f} s {cost.seconds / costs['pandas'].seconds:5.1f}x "
            f"{cost.cpu_seconds:6.1f} s of CPU {cost.peak_megabytes:6.0f} MB"
        )
    sys.stdout.write("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
