"""Removes reviews from the store and from the stages' copies of it, and keeps them out."""

import json
import re
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from crowdvoice.core.errors import UserError
from crowdvoice.core.files import remove_leftovers, write_text
from crowdvoice.core.hashing import hash_values
from crowdvoice.core.parquet import count_rows, iter_parquet, read_parquet, write_parquet
from crowdvoice.core.row_hashes import TELLING_TEXT_LENGTH, canonical, pseudonyms
from crowdvoice.core.schema import PART_SCHEMA, conform
from crowdvoice.core.workspace import Workspace
from crowdvoice.models.encoders.cache import EncodingCache
from crowdvoice.readers.authors import is_placeholder, is_shared
from crowdvoice.store.erasure import erase
from crowdvoice.store.journal import Store
from crowdvoice.store.migration import migrate
from crowdvoice.store.salts import committed_salt, relayed_ids, workspace_salt
from crowdvoice.store.tombstones import (
    Tombstones,
    predates_forgetting,
)
from crowdvoice.tasks.collect import require_locked_parts
from crowdvoice.tasks.maintenance.dvc_adapter import remote_names
from crowdvoice.tasks.maintenance.dvc_yaml import listed_capabilities
from crowdvoice.tasks.maintenance.prune import purge_cache, shared_cache
from crowdvoice.tasks.storage.prepared import Prepared, holds_only
from crowdvoice.tasks.storage.registry import read_holds, write_holds

SOURCES_NAMED = 10
LISTED_COLUMNS = ["review_id", "domain", "item_id", "posted_at"]
# A name with more reviews of one item, or with more of the store, is taken for many people's.
MOST_BY_ONE_PERSON, MOST_OF_A_STORE = 9, 0.25


@dataclass(frozen=True)
class Forgotten:
    """What `forget` did.

    Attributes:
        rows: how many stored rows it removed, earlier versions and copies included.
        released: the capabilities whose rollback it ended, since their models may hold the text.
        still_held: each place that may still hold the text, and what clears it.
        reviews: the review_id, domain, item_id and posted_at of each of those rows.
    """

    rows: int
    released: list[str]
    still_held: list[str]
    reviews: list[dict[str, Any]]


def forget(
    workspace: Workspace, review: str | None, author: str | None, purge: bool, dry_run: bool
) -> Forgotten:
    """Hold the workspace lock."""
    require_locked_parts(workspace)
    if author and is_placeholder(_name(author))[0].as_py():
        raise UserError(
            f"{author!r} is a placeholder that many people share, not one person's name. Forget "
            "their reviews one by one, with --review ID."
        )
    # A dry run leaves even a workspace of format 1 as it is.
    salt = (dry_run and committed_salt(workspace)) or workspace_salt(workspace)
    tombstones = Tombstones.load(workspace)
    if not dry_run:
        migrate(workspace)
    if author:
        found = _find_author(workspace, tombstones, author, salt, dry_run)
    else:
        found = _find_review(workspace, tombstones, str(review), salt)
    tombstones.bury(found)
    found = _stored(workspace, tombstones.covers)
    listed = found.select(LISTED_COLUMNS).to_pylist()
    released = sorted(read_holds(workspace)) if len(found) else []
    if dry_run:
        return Forgotten(len(found), released, [], listed)
    if len(found):
        tombstones.forgettings += 1
        # First, so that the next run finishes whatever a kill leaves undone.
        tombstones.save(workspace)
        write_holds(workspace, {})
    texts = [text for text in found["text"].to_pylist() if len(text or "") >= TELLING_TEXT_LENGTH]
    _remove_rejected_lines(workspace, tombstones, texts, salt)
    _remove_withheld(workspace, found)
    rows = erase(workspace, tombstones)
    if rows:
        _remove_copies(workspace)
    if purge and not shared_cache(workspace):
        purge_cache(workspace)
    if purge:
        workspace.encodings.unlink(missing_ok=True)
        shutil.rmtree(EncodingCache(workspace.encodings).replies, ignore_errors=True)
    return Forgotten(rows, released, list(_holders(workspace, found, purge)), listed)


def _name(author: str) -> pa.ChunkedArray:
    return canonical(pa.chunked_array([[author]]))


def _find_author(
    workspace: Workspace, tombstones: Tombstones, author: str, salt: str, dry_run: bool
) -> pa.Table:
    name = _name(author)
    ids = {each[0].as_py() for each in (pseudonyms(name, salt), *relayed_ids(name, salt))}
    if is_an_id := re.fullmatch("[0-9a-f]{20}", author):
        ids.add(author)
    found = _stored(workspace, lambda rows: pc.is_in(rows["author_id"], pa.array(ids)))
    if not len(found) and ids.isdisjoint(tombstones.authors):
        raise UserError(
            f"No stored review is by {author!r}. Give the name exactly as its source does, or the "
            "author_id of one of their reviews."
        )
    stored = sum(map(count_rows, Store(workspace).parts().values()))
    signs_too_much = len(found) > max(MOST_BY_ONE_PERSON, MOST_OF_A_STORE * stored)
    if not (is_an_id or dry_run) and (
        signs_too_much or pc.any(is_shared(found, MOST_BY_ONE_PERSON)).as_py()
    ):
        raise UserError(
            f"{author!r} signs {len(found):,} rows, too many for one person, so it may be a "
            "placeholder that many people share. See them with --dry-run. If they are one "
            f"person's, give --author {found['author_id'][0]}."
        )
    tombstones.authors = sorted({*tombstones.authors, *ids})
    return found


def _find_review(workspace: Workspace, tombstones: Tombstones, review: str, salt: str) -> pa.Table:
    found = _stored(workspace, lambda rows: pc.equal(rows["review_id"], review))
    # Matches no row. It lets the command be given again, to purge.
    asked = hash_values(salt, review)
    if not len(found) and asked not in tombstones.reviews:
        raise UserError(
            f"No stored review has the id {review!r}. Give its review_id, as in "
            f"{workspace.insights / 'reviews.parquet'}."
        )
    tombstones.reviews.append(asked)
    return found


def _stored(workspace: Workspace, wanted: Callable[[pa.Table], pa.ChunkedArray]) -> pa.Table:
    batches = (batch for part in Store(workspace).parts().values() for batch in iter_parquet(part))
    return pa.concat_tables(
        [PART_SCHEMA.empty_table(), *(conform(b.filter(wanted(b)), PART_SCHEMA) for b in batches)]
    )


def _remove_rejected_lines(
    workspace: Workspace, tombstones: Tombstones, texts: list[str], salt: str
) -> None:
    """Lines that could not be parsed are kept as they came, names included."""

    def is_forgotten(line: str) -> bool:
        is_theirs = tombstones.names_an_author(line, salt)
        return is_theirs or any(text in line for text in texts)

    for path in workspace.rejected_lines.glob("*.jsonl"):
        records = [each + "\n" for each in path.read_text("utf-8").split("\n") if each]
        kept = [each for each in records if not is_forgotten(json.loads(each)["content"])]
        if len(kept) < len(records):
            write_text(path, "".join(kept))


def _remove_withheld(workspace: Workspace, found: pa.Table) -> None:
    for path in workspace.withheld.glob("*.parquet"):
        rows = read_parquet(path)
        is_forgotten = pc.is_in(rows["review_id"], found["review_id"].combine_chunks())
        write_parquet(path, rows.filter(pc.invert(is_forgotten)))


def _remove_copies(workspace: Workspace) -> None:
    """The next run makes these again. The champions and the published results serve until then."""
    current = Store(workspace).parts()
    for path in Prepared(workspace).parts.glob("*.parquet"):
        if not holds_only(path, current):
            path.unlink()
    unfinished = workspace.scratch, workspace.progress(""), workspace.local / "intake"
    # With no review left, no run could replace them.
    results = [] if any(map(count_rows, current.values())) else _results(workspace)
    for folder in (workspace.snapshot, *unfinished, *results, *_abandoned(workspace)):
        shutil.rmtree(folder, ignore_errors=True)
    remove_leftovers(workspace.journal, workspace.root / "data")


def _abandoned(workspace: Workspace) -> list[Path]:
    """The folders of the capabilities that were taken out of dvc.yaml, which no run replaces."""
    listed = listed_capabilities(workspace)
    parents = workspace.candidates(""), workspace.registry(""), workspace.scores("")
    return [each for parent in parents for each in parent.glob("*/") if each.name not in listed]


def _results(workspace: Workspace) -> list[Path]:
    models = workspace.embeddings, workspace.candidates(""), workspace.registry("")
    return [*models, workspace.scores(""), workspace.insights, workspace.report.parent]


def _holders(workspace: Workspace, found: pa.Table, is_purged: bool) -> Iterator[str]:
    names = [str(each.relative_to(workspace.root)) for each in _results(workspace) if each.exists()]
    if names and predates_forgetting(workspace, workspace.insights / "manifest.json"):
        yield f"{', '.join(names)}: `crowdvoice run` trains again and replaces them"
    if shared := shared_cache(workspace):
        yield f"DVC's cache, {shared}, which other projects may share: see `dvc gc --projects`"
    elif not is_purged:
        yield "DVC's cache: give this command again with --purge"
    for remote in remote_names(workspace):
        yield (
            f"DVC's remote {remote}: after the next run and its push, "
            f"`dvc gc --workspace --cloud --remote {remote}`"
        )
    if sources := sorted(set(found["source"].to_pylist())):
        yield f"the files or sites that it came from: {', '.join(sources[:SOURCES_NAMED])}"
    yield "any clone, backup or exported table"
