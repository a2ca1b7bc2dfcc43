"""How each data set's files become reviews."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from crowdvoice.datasets import catalog, formats
from crowdvoice.readers.options import ReadOptions
from crowdvoice.readers.reading import Reading, read_source
from crowdvoice.readers.sources import find_sources

Recipe = Callable[[Path], Iterable[Reading]]


def read_data_set(name: str, folder: Path) -> Iterator[Reading]:
    """A reading for each file of reviews in the folder that `catalog.download` gave."""
    for relative in catalog.find(name).files:
        yield from RECIPES[name](folder / relative)


def read_skytrax_verdicts(folder: Path) -> Iterator[Reading]:
    """With no ratings, so that each label is the file's "recommended" whatever the rating says."""
    for relative in catalog.find("skytrax").files:
        yield from _imported(folder / relative, ReadOptions(mapping={"rating": ""}))


def _imported(path: Path, options: ReadOptions) -> Iterator[Reading]:
    for source in find_sources([path]):
        yield from read_source(source, options)


def _in_domain(domain: str | None) -> Recipe:
    return lambda path: _imported(path, ReadOptions(domain))


def _parsed_by(parse: Callable[[Path], pa.Table]) -> Recipe:
    return lambda path: [Reading(str(path), path.stem, [parse(path)])]


def _amazon_2018(path: Path) -> Iterable[Reading]:
    category = path.stem.partition("_")[2]
    return _imported(path, ReadOptions(domain=category.lower().replace("_", "-")))


def _asap(path: Path) -> Iterable[Reading]:
    columns = {"review_id": "ItemId", "item_id": "PromptId"}
    return _imported(path, ReadOptions(domain="answers", mapping=columns))


def _bank_apps(path: Path) -> Iterable[Reading]:
    return _imported(path, ReadOptions(domain="bank-apps", mapping={"item_id": "App"}))


def _blitzer_unlabelled(path: Path) -> Iterable[Reading]:
    """The files' names hold a label, which must reach no column."""
    readings = _imported(path, ReadOptions(domain=path.parent.name, item=path.parent.name))
    return (replace(reading, stem="amazon") for reading in readings)


def _crowdwsa(path: Path) -> Iterable[Reading]:
    """The `_gt` files hold the true translations, which a ranking is judged by and never sees."""
    if path.stem.endswith("_gt"):
        return []
    columns = {"text": "workeranswer", "item_id": "sentence"}
    return _imported(path, ReadOptions(domain=path.stem.split("_")[1], mapping=columns))


RECIPES: dict[str, Recipe] = {
    "amazon-2018": _amazon_2018,
    "amazon-books": _in_domain("books"),
    "amazon-devices": _in_domain("devices"),
    "amazon-music": _in_domain("music"),
    "asap-sas": _asap,
    "bank-apps": _bank_apps,
    "blitzer": _parsed_by(formats.blitzer_drafts),
    "blitzer-unlabelled": _blitzer_unlabelled,
    "copycat": _parsed_by(formats.summary_set_drafts),
    "crowdwsa": _crowdwsa,
    "fewsum": _parsed_by(formats.summary_set_drafts),
    "oposum": _parsed_by(formats.oposum_drafts),
    "skytrax": _in_domain(None),
    "zh-amazon": _parsed_by(formats.nlpcc_drafts),
    "zh-shopping": _in_domain(None),
}
