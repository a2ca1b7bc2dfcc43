"""Makes reviews in which one sentence goes against all the others."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from crowdvoice.bench.opinions.examples import TEXT, Example, Mark
from crowdvoice.core.language import detect_language
from crowdvoice.core.text import sentence_spans

LONGEST_HOST = 250


def spliced(examples: Sequence[Example], side: int, against: int, count: int) -> Iterator[Example]:
    """Reviews that are all of one `side`, each with a sentence `against` it from another review.

    The examples must mark whole clauses.
    """
    draw, sentences = random.Random(0), defaultdict[str, list[Example]](list)
    for example in examples:
        own = (each for each in _sentences(example) if _kinds(each) == {against})
        sentences[detect_language(example.text)] += own
    hosts = [x for x in examples if _kinds(x) == {side} and len(x.text) <= LONGEST_HOST]
    for host in draw.sample(hosts, count):
        if guests := sentences[detect_language(host.text)]:
            guest, shift = draw.choice(guests), len(host.text) + 1
            marks = [*host.marks, *(_moved(mark, shift) for mark in guest.marks)]
            # A line's end parts the two where the host has no full stop.
            yield replace(host, text=f"{host.text}\n{guest.text}", marks=marks)


def _kinds(example: Example) -> set[int]:
    return {mark.kind for mark in example.marks}


def _sentences(example: Example) -> Iterator[Example]:
    for start, end in sentence_spans(example.text, detect_language(example.text)):
        marks = [x for x in example.marks if x.field == TEXT and x.start < end and x.end > start]
        if all(start <= mark.start and mark.end <= end for mark in marks):
            moved = [_moved(mark, -start) for mark in marks]
            yield Example(example.text[start:end], moved, example.marking)


def _moved(mark: Mark, shift: int) -> Mark:
    target = mark.target and (mark.target[0] + shift, mark.target[1] + shift)
    return mark._replace(start=mark.start + shift, end=mark.end + shift, target=target)
