"""Cuts up the tables of a small report, as a workspace does those of a large store."""

import pyarrow.compute as pc

from crowdvoice.core.parquet import read_parquet, write_parquet
from crowdvoice.core.partitions import file_of
from crowdvoice.report.published import SCORES


def cut_up(tables, rows):
    ids = read_parquet(tables / "reviews.parquet")["review_id"]
    for path in (tables / f"{name}.parquet" for name in ("reviews", *SCORES)):
        whole = read_parquet(path)
        path.unlink()
        write_parquet(file_of(path, 0), whole[:0])
        for number, start in enumerate(range(0, len(ids), rows), 1):
            is_own = pc.is_in(whole["review_id"], ids[start : start + rows].combine_chunks())
            write_parquet(file_of(path, number), whole.filter(is_own))
