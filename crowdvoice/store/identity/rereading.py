"""Finds the stored rows that came from the same cells under a poorer reading.

Such a row may lack its item, date, title or id, or have only a part of its text. Its `extra`
still holds the columns that were not understood then.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import product

import orjson
import pyarrow as pa
import pyarrow.compute as pc

from crowdvoice.core.masking import mask
from crowdvoice.core.row_hashes import canonical, hash_rows, is_telling
from crowdvoice.readers.rereading import AS_EXTRA, AS_TEXT, AS_TITLE
from crowdvoice.store.identity.index import Identity, identities
from crowdvoice.store.identity.overlap import MARGIN_ROWS
from crowdvoice.store.identity.stored_rows import StoredRows, placed


def find_reread(
    batch: pa.Table, stored: StoredRows, is_claimed: Callable[[Identity], bool]
) -> dict[int, Identity]:
    """By their places in the batch."""
    if not stored.paths or not _cells(batch, AS_EXTRA):
        return {}
    hashes = [words for _, words in _former_words(batch)]
    by_words: dict[str, list[Identity]] = defaultdict(list)
    for row in identities(stored.index.find(pa.chunked_array(hashes))):
        by_words[row.words_hash] += [row] * (not is_claimed(row))
    keys = pa.array(list(by_words), pa.string())
    places = sorted(
        {n for own in hashes for n in pc.indices_nonzero(pc.is_in(own, keys)).to_pylist()}
    )
    rows = batch.take(pa.array(places, pa.int64()))
    columns = {name: own.to_pylist() for name, own in _cells(rows, AS_EXTRA).items()}
    found: dict[int, Identity] = {}
    taken: set[str] = set()
    for at, (n, offer) in enumerate(zip(places, identities(placed(rows, 0, 0)), strict=True)):
        cells = {
            name: cell.strip() for name, own in columns.items() if (cell := own[at] or "").strip()
        }
        item_given = rows["item_given"][at].as_py()
        for words in dict.fromkeys(own[n].as_py() for own in hashes):
            free = (row for row in by_words.get(words, ()) if row.review_id not in taken)
            if twin := next(
                (x for x in free if _is_same(offer, item_given, cells, x, stored)), None
            ):
                found[n] = twin
                taken.add(twin.review_id)
                by_words[words].remove(twin)
                break
    return _in_company(found, batch)


def former_readings(batch: pa.Table) -> Iterator[pa.Table]:
    """Each way in which a poorer reading may have completed these rows."""
    if not _cells(batch, AS_EXTRA):
        return
    unknown = {name: pa.nulls(len(batch), batch[name].type) for name in ("posted_at", "author")}
    items = [
        (batch["item_id"], batch["item_id"], True),
        (batch["source"], unknown["author"], False),
    ]
    for (text, words), (item, given, is_given), has_date, has_author in product(
        list(_former_words(batch)), items, (True, False), (True, False)
    ):
        posted_at = batch["posted_at"] if has_date else unknown["posted_at"]
        changes = {
            "review_id": hash_rows([batch["domain"], given, unknown["author"], posted_at, words]),
            "id_given": pa.repeat(False, len(batch)),
            "item_id": item,
            "item_given": pc.and_(batch["item_given"], is_given),
            "posted_at": posted_at,
            "text": text,
            **dict.fromkeys(["words_hash", "content_hash"], words),
            **dict.fromkeys([] if has_author else ["author", "author_id"], unknown["author"]),
        }
        yield pa.table(dict(zip(batch.column_names, batch.columns, strict=True)) | changes)


def _cells(batch: pa.Table, prefix: str) -> dict[str, pa.ChunkedArray]:
    return {x.removeprefix(prefix): batch[x] for x in batch.column_names if x.startswith(prefix)}


def _former_words(batch: pa.Table) -> Iterator[tuple[pa.ChunkedArray, pa.Array]]:
    """Each text that the rows may have had, and its hash with each title."""
    untitled = [pa.chunked_array([pa.nulls(len(batch), pa.string())])]
    titles = [batch["title"], *_cells(batch, AS_TITLE).values()]
    titles += untitled * (batch["title"].null_count < len(batch))
    for text in (batch["text"], *_cells(batch, AS_TEXT).values()):
        plain = canonical(text)
        yield from ((text, hash_rows([canonical(title), plain])) for title in titles)


def _is_same(
    offer: Identity, item_given: bool, cells: dict[str, str], row: Identity, stored: StoredRows
) -> bool:
    """Nothing that both have may differ, and something must show that the row was read poorly."""
    pairs = (row.posted_at, offer.posted_at), (row.author_id, offer.author_id)
    if row.domain != offer.domain or any(all(pair) and len(set(pair)) > 1 for pair in pairs):
        return False
    extra, title = (
        orjson.loads(stored.extra_at(row.place) or "{}"),
        stored.words_at(row.place).title,
    )
    shared = {name: cell for name, cell in cells.items() if name in extra}
    if any(extra[name] not in (cell, mask(cell)) for name, cell in shared.items()):
        return False
    is_titled_so = (
        title is not None and title in cells.values() and row.words_hash != offer.words_hash
    )
    has_its_item = offer.item_id in (row.item_id, title, *shared.values()) or not item_given
    return has_its_item and (bool(shared) or is_titled_so)


def _in_company(found: dict[int, Identity], batch: pa.Table) -> dict[int, Identity]:
    """A few words that anyone might write count only among rows that are surely the same."""
    if len(found) == len(batch):
        return found
    telling = is_telling(batch).to_pylist()
    spans: defaultdict[int, list[int]] = defaultdict(list)
    for n, row in found.items():
        spans[row.part] += [row.row] * telling[n]
    ends = {part: (min(x) - MARGIN_ROWS, max(x) + MARGIN_ROWS) for part, x in spans.items() if x}
    return {
        n: row
        for n, row in found.items()
        if row.part in ends and ends[row.part][0] <= row.row <= ends[row.part][1]
    }
