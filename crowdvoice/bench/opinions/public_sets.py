"""The public sets whose opinions people marked, as examples."""

import ast
import json
import re
import zipfile
from collections.abc import Iterator
from itertools import accumulate, pairwise
from xml.etree import ElementTree

from crowdvoice.bench.opinions.examples import Example, Mark, Marking
from crowdvoice.core.workspace import PathLike
from crowdvoice.datasets.catalog import download
from crowdvoice.models.opinions.scores import NEGATIVE, NEUTRAL, POSITIVE

TRAINING_DOMAINS = ("beauty", "electronics", "fashion", "home")
# By the first three letters of each set's own word.
KINDS = {"neg": NEGATIVE, "pos": POSITIVE, "neu": NEUTRAL}
_FEATURE = re.compile(r"([^,\[\]]+)\[([+-])\d?\]")


def dmaste(domain: str, split: str, mirror: PathLike | None) -> Iterator[Example]:
    for line in (
        (download("dmaste", mirror) / domain / f"{split}.txt").read_text("utf-8").splitlines()
    ):
        text, triples, _ = line.split("####")
        words = [word.span() for word in re.finditer(r"\S+", text)]
        marks = [
            Mark(
                words[opinion[0]][0],
                words[opinion[-1]][1],
                KINDS[polarity.lower()],
                None if target[0] < 0 else (words[target[0]][0], words[target[-1]][1]),
            )
            for target, opinion, polarity in ast.literal_eval(triples)
        ]
        yield Example(text, marks, Marking.WORDS)


def diaasq(split: str, mirror: PathLike | None) -> Iterator[Example]:
    """Each post of a thread as a review. The file has a space between any two characters."""
    for thread in json.loads((download("diaasq-zh", mirror) / f"{split}.json").read_bytes()):
        aspects = {(each[4], each[5]): each[2:4] for each in thread["triplets"] if each[2] >= 0}
        first = 0
        for post in thread["sentences"]:
            words = post.split(" ")
            spaced = [a + " " * (a + b).isascii() for a, b in pairwise([*words, "。"])]
            starts = dict(enumerate(accumulate(map(len, spaced), initial=0), first))
            marks = [
                Mark(
                    starts[start],
                    starts[end],
                    KINDS.get(polarity, NEUTRAL),
                    _within(starts, aspects.get((start, end))),
                )
                for start, end, _, polarity in thread["opinions"]
                if first <= start < end <= first + len(words)
            ]
            yield Example("".join(spaced), marks, Marking.WORDS)
            first += len(words)


def _within(starts: dict[int, int], words: list[int] | None) -> tuple[int, int] | None:
    return (starts[words[0]], starts[words[1]]) if words and set(words) <= set(starts) else None


def mams(mirror: PathLike | None) -> Iterator[Example]:
    root = ElementTree.parse(download("mams", mirror) / "MAMS-ATSA/raw/train.xml")
    for sentence in root.iter("sentence"):
        terms = (each.attrib for each in sentence.iter("aspectTerm"))
        marks = [Mark(int(x["from"]), int(x["to"]), KINDS[x["polarity"][:3]]) for x in terms]
        yield Example(sentence.findtext("text", ""), marks, Marking.TARGETS)


def hu_liu(mirror: PathLike | None) -> Iterator[Example]:
    """The sentences that name a feature which they judge. The others often have opinions too."""
    for path in sorted(download("hu-liu", mirror).glob("product_reviews_*.zip")):
        with zipfile.ZipFile(path) as archive:
            lines = b"\n".join(map(archive.read, archive.namelist())).decode("latin-1").splitlines()
        for features, _, text in (line.partition("##") for line in lines):
            marks = [
                Mark(*found.span(), POSITIVE if sign == "+" else NEGATIVE)
                for name, sign in _FEATURE.findall(features)
                if (found := re.search(re.escape(name.strip()), text, re.IGNORECASE))
            ]
            if marks:
                yield Example(text, marks, Marking.TARGETS)


def semeval(language: str, mirror: PathLike | None) -> Iterator[Example]:
    """Restaurant sentences. It has no opinion spans, so each mark covers its whole sentence."""
    root = ElementTree.parse(
        download("semeval16", mirror) / f"test/restaurants_test_{language}.xml"
    )
    for sentence in root.iter("sentence"):
        if sentence.get("OutOfScope") != "TRUE" and (text := sentence.findtext("text", "")):
            kinds = (KINDS.get(x.attrib["polarity"][:3], NEUTRAL) for x in sentence.iter("Opinion"))
            yield Example(text, [Mark(0, len(text), kind) for kind in kinds], Marking.TARGETS)
