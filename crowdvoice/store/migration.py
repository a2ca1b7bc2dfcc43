"""Rewrites the parts of format 1 as format 2. No row goes, and a review that stood keeps its id.

Format 1 stored different reviews under one id, where all but the last were hidden. It also took
"Amazon Customer" for a person, and let personal columns into `extra`.
"""

import logging
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from crowdvoice.core.files import (
    format_version,
    iter_parquet,
    read_parquet,
    write_json,
    write_parquet,
    write_parquet_batches,
)
from crowdvoice.core.messages import counted
from crowdvoice.core.row_hashes import pseudonyms, words_hashes
from crowdvoice.core.schema import FORMAT_VERSION, PART_SCHEMA, conform
from crowdvoice.core.workspace import Workspace
from crowdvoice.readers.authors import COMMON_PLACEHOLDERS
from crowdvoice.readers.columns.personal_data import ExtraScreen
from crowdvoice.readers.drafts import COMPLETED_SCHEMA, MADE_ID
from crowdvoice.store.identity.index import STORED_COLUMNS, IdentityIndex, given_ids
from crowdvoice.store.identity.matching import Matcher
from crowdvoice.store.identity.stored_rows import StoredRows, placed
from crowdvoice.store.journal import Store, part_stamp
from crowdvoice.store.salts import relayed_ids, workspace_salt

log = logging.getLogger(__name__)


def migrate(workspace: Workspace) -> None:
    """Hold the workspace lock. After a kill, calling it again finishes."""
    store = Store(workspace)
    store.drop_older_copies()
    paths = list(store.parts().values())
    old = [part for part, path in enumerate(paths) if _is_old(path)]
    if not old:
        return
    write_json(workspace.format_file, {})
    salt = workspace_salt(workspace)
    names = pa.chunked_array([COMMON_PLACEHOLDERS])
    nobody = pa.concat_arrays([pseudonyms(names, salt), *relayed_ids(names, salt)])
    current, hidden = _current_rows(paths, nobody)
    with TemporaryDirectory(dir=workspace.local) as scratch:
        for part in reversed(old):
            ids: dict[int, str] = {}
            if len(hidden[part]):
                matcher = Matcher(current, salt, on_placed=ids.__setitem__)
                added = list(matcher.new_rows(_as_offered(paths[part], hidden[part], nobody)))
                rows = pa.concat_tables(conform(each, PART_SCHEMA) for each in added)
                write_parquet(path := Path(scratch, str(part)), rows)
                current = current.with_part(path, len(rows), matcher.index)
            _rewrite(workspace, paths[part], ids, nobody)
    store.drop_older_copies()
    log.info("Brought %s up to format %d.", counted(len(old), "part"), FORMAT_VERSION)


def _is_old(part: Path) -> bool:
    # The check stage names a damaged part.
    with suppress(pa.ArrowInvalid):
        return format_version(part) < FORMAT_VERSION
    return False


def _current_rows(paths: list[Path], nobody: pa.Array) -> tuple[StoredRows, list[pa.Array]]:
    """The last row under each id, and for each part the numbers of its other rows."""
    tables = [placed(read_parquet(path, STORED_COLUMNS), n, 0) for n, path in enumerate(paths)]
    rows = _without_placeholders(pa.concat_tables(tables), nobody)
    is_hidden = rows["review_id"].to_pandas().duplicated(keep="last").to_numpy()
    index, sizes = IdentityIndex().including(rows.filter(~is_hidden)), tuple(map(len, tables))
    by_part = np.split(is_hidden, np.cumsum(sizes)[:-1])
    return StoredRows(tuple(paths), sizes, index=index), [pa.array(x.nonzero()[0]) for x in by_part]


def _as_offered(part: Path, wanted: pa.Array, nobody: pa.Array) -> Iterator[pa.Table]:
    """As an import would offer them now, with each row's number as its line."""
    start = 0
    for batch in iter_parquet(part):
        numbered = placed(_without_placeholders(batch, nobody), 0, start)
        start += len(batch)
        rows = numbered.filter(pc.is_in(numbered["row"], wanted))
        ids, file = given_ids(rows), pc.replace_substring_regex(rows["source"], "^.*/", "")
        columns = {
            **dict(zip(rows.column_names, rows.columns, strict=True)),
            "review_id": ids,
            "id_given": pc.invert(pc.match_substring_regex(ids, MADE_ID)),
            "item_given": pc.not_equal(rows["item_id"], file),
            "is_relayed": pa.repeat(False, len(rows)),
            "words_hash": words_hashes(rows),
            "line": rows["row"],
        }
        yield conform(pa.table(columns), COMPLETED_SCHEMA)


def _rewrite(workspace: Workspace, part: Path, ids: dict[int, str], nobody: pa.Array) -> None:
    """What `extra` loses is kept on this machine, outside git and DVC."""
    screen, withheld = ExtraScreen(read_parquet(part, ["extra"])["extra"]), []

    def batches() -> Iterator[pa.Table]:
        start = 0
        for batch in iter_parquet(part):
            own = enumerate(batch["review_id"].to_pylist(), start)
            start += len(batch)
            batch = _with(batch, "review_id", pa.array([ids.get(*each) for each in own]))
            extra = screen.apply(batch["extra"])
            is_changed = pc.fill_null(pc.not_equal(batch["extra"], extra.fill_null("")), False)
            withheld.append(batch.select(["review_id", "extra"]).filter(is_changed))
            yield conform(_without_placeholders(_with(batch, "extra", extra), nobody), PART_SCHEMA)
        if sum(map(len, withheld)):
            target = workspace.withheld / f"{part_stamp(part.stem)}.parquet"
            write_parquet(target, pa.concat_tables(withheld))

    target = workspace.journal_parts / "reviews" / f"{part.stem}-{FORMAT_VERSION}.parquet"
    write_parquet_batches(target, batches(), PART_SCHEMA)
    if screen.withheld:
        log.info("Withheld from %s: %s", part_stamp(part.stem), ", ".join(screen.withheld))


def _without_placeholders(rows: pa.Table, nobody: pa.Array) -> pa.Table:
    authors = rows["author_id"]
    return _with(rows, "author_id", pc.if_else(pc.is_in(authors, nobody), None, authors))


def _with(rows: pa.Table, name: str, column: pa.Array) -> pa.Table:
    return rows.set_column(rows.column_names.index(name), name, column)
