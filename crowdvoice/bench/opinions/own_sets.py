"""Our model-labelled examples. labels/README.md has their format and rules."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from crowdvoice.bench.fitting import reviews_by_hash
from crowdvoice.bench.opinions.examples import TEXT, TITLE, Example, Mark, Marking
from crowdvoice.core.workspace import PathLike
from crowdvoice.models.opinions.scores import NEGATIVE, NEUTRAL, POSITIVE

LABELS = Path(__file__).with_name("labels")
KINDS = {"n": NEGATIVE, "p": POSITIVE, "u": NEUTRAL}
AFTER_A_TITLE = " ¶ "
_MARKED = re.compile(r"\[([npu]r?)\|([^\[\]|]+)\]")


def written() -> Iterator[Example]:
    for path in sorted((LABELS / "written").glob("*.txt")):
        for line in path.read_text("utf-8").splitlines():
            yield parse_marked(line.partition("\t")[2])


def parse_marked(line: str) -> Example:
    marked_title, _, marked_text = line.rpartition(AFTER_A_TITLE)
    (title, first), (text, rest) = _unmarked(marked_title, TITLE), _unmarked(marked_text, TEXT)
    return Example(text, first + rest, Marking.CLAUSES, title)


def labelled(split: str, mirror: PathLike | None) -> Iterator[Example]:
    """The reviews of public sets. Each file is named after its set."""
    for path in sorted((LABELS / "reviews").glob("*.jsonl")):
        for row in map(json.loads, path.read_text("utf-8").splitlines()):
            if row["split"] == split:
                review = reviews_by_hash(path.stem, Path(mirror) if mirror else None)[row["hash"]]
                marks = [_mark(*each) for each in row["spans"]]
                title, text = review if row["has_title"] else ("", review[TEXT])
                yield Example(text, marks, Marking.CLAUSES, title)


def _mark(letters: str, field: int, start: int, end: int, *target: int) -> Mark:
    place = (target[0], target[1]) if target else None
    return Mark(start, end, KINDS[letters[0]], place, letters.endswith("r"), field)


def _unmarked(marked: str, field: int) -> tuple[str, list[Mark]]:
    text, marks, done = "", [], 0
    for found in _MARKED.finditer(marked):
        text += marked[done : found.start()]
        start, words, done = len(text), found[2], found.end()
        text += words.replace("{", "").replace("}", "")
        target = (start + words.index("{"), start + words.index("}") - 1) if "{" in words else ()
        marks.append(_mark(found[1], field, start, len(text), *target))
    return text + marked[done:], marks
