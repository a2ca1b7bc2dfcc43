"""Our model-labelled examples of points. labels/README.md has their format and rules."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from crowdvoice.bench.fitting import reviews_by_hash
from crowdvoice.core.workspace import PathLike
from crowdvoice.models.state import Array

LABELS = Path(__file__).with_name("labels")
# Two kinds have a subject and no statement: an aside makes no point, and each stray its own.
ASIDES, STRAYS = "f", "?"


@dataclass(frozen=True)
class LabelledPoint:
    kind: str
    subject: str
    statement: str
    wordings: list[str]


@dataclass(frozen=True)
class Product:
    """The labels of one kind of product.

    Attributes:
        verdicts: they make no point.
        strays: each makes a point, but none of the `points`, and its subject is unknown.
        is_statement: whether a wording could name its point, where that was labelled.
    """

    name: str
    points: list[LabelledPoint] = field(default_factory=list)
    verdicts: list[str] = field(default_factory=list)
    strays: list[str] = field(default_factory=list)
    is_statement: dict[str, bool] = field(default_factory=dict)


@dataclass(frozen=True)
class JudgedNames:
    """The names that one group of opinions could have.

    Attributes:
        grades: how well each name reads, from 0 to 1.
        says: whether the opinion of each column says what the name of each row says.
    """

    names: list[str]
    grades: Array
    opinions: list[str]
    says: Array


def written() -> list[Product]:
    products: list[Product] = []
    for path in sorted((LABELS / "written").glob("*.txt")):
        for line in filter(None, path.read_text("utf-8").splitlines()):
            if line.startswith("#"):
                products.append(Product(line[1:].strip()))
                continue
            kind, subject, statement, *wordings = line.split(" | ")
            if kind == "v":
                products[-1].verdicts.extend(wordings)
            else:
                products[-1].points.append(LabelledPoint(kind, subject, statement, wordings))
    return products


def labelled(mirror: PathLike | None) -> Iterator[Product]:
    """The opinions of public sets."""
    for path in sorted((LABELS / "opinions").glob("*.jsonl")):
        head, *rows = map(json.loads, path.read_text("utf-8").splitlines())
        reviews = reviews_by_hash(head["set"], Path(mirror) if mirror else None)
        points = [LabelledPoint(kind, subject, said, []) for kind, subject, said in head["points"]]
        product = Product(path.stem, points)
        homes = {"-": product.verdicts, "?": product.strays}
        for text_hash, spans in rows:
            for own_field, start, end, label, is_statement in spans:
                text = reviews[text_hash][own_field][start:end]
                (homes[label] if label in homes else points[label].wordings).append(text)
                if label != "?":
                    product.is_statement[text] = bool(is_statement)
        yield product


def judged_names(mirror: PathLike | None) -> Iterator[JudgedNames]:
    for path in sorted((LABELS / "names").glob("*.jsonl")):
        reviews = reviews_by_hash(path.stem, Path(mirror) if mirror else None)
        for group in map(json.loads, path.read_text("utf-8").splitlines()):
            names, opinions = (
                [
                    reviews[key][own_field][start:end]
                    for key, own_field, start, end, _ in group[part]
                ]
                for part in ("names", "opinions")
            )
            grades = np.array([each[-1] for each in group["names"]]) / 2
            says = [[str(at) in x[-1] for x in group["opinions"]] for at in range(len(names))]
            yield JudgedNames(names, grades, opinions, np.array(says))
