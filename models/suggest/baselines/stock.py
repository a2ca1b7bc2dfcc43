"""Built-in remarks. They are the baseline, and make up what any other method leaves short."""

import json
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from itertools import combinations

from numpy.random import Generator

from crowdvoice.models.suggest.detokeniser import join_remarks
from crowdvoice.models.suggest.works import Origin


def stock_remarks(work: Origin) -> list[str]:
    """In the order in which they read best."""
    subject = "singing" if work.singer or work.song or work.domain == "karaoke" else "anything"
    return _remarks()[work.language][subject][str(work.grade)].split(" | ")


def stock_drafts(work: Origin, draw: Generator) -> Iterator[str]:
    """Every pair. No remark comes twice until all have come once."""
    remarks = stock_remarks(work)
    order = draw.permutation(len(remarks)).tolist()
    pairs = list(combinations(range(len(order)), 2))
    for first, second in sorted(pairs, key=lambda pair: (pair[1] - pair[0], pair[0] % 2)):
        yield join_remarks(*(remarks[at] for at in sorted((order[first], order[second]))))


@cache
def _remarks() -> dict[str, dict[str, dict[str, str]]]:
    return dict(json.loads(files(__package__).joinpath("remarks.json").read_bytes()))
