"""Writes each set of tables to a folder of its own, and then points `current.json` at it.

An object store cannot swap a folder, but it replaces one file at once.
"""

import json
import re
from pathlib import Path

from fsspec import AbstractFileSystem, url_to_fs

from crowdvoice.core.addresses import expanded, is_address, reaching
from crowdvoice.core.partitions import files_of

POINTER, SET_PREFIX = "current.json", "set-"
OWN_FOLDER = re.compile(SET_PREFIX + "[0-9a-f]{20}")


def write_to_folder(
    address: str, start: Path, entries: list[Path], version: str, forgettings: int
) -> bool:
    """Whether they were new there. The `entries` are the tables and the manifest."""
    with reaching(address):
        whole = (
            expanded(address) if is_address(address) else str(start / Path(address).expanduser())
        )
        store, root = url_to_fs(whole, skip_instance_cache=True)
        root, name = root.rstrip("/"), SET_PREFIX + version
        pointer = f"{root}/{POINTER}"
        now = json.loads(store.cat_file(pointer)) if store.exists(pointer) else {}
        files = {
            f"{root}/{name}/{path.relative_to(entry.parent)}": path
            for entry in entries
            for path in files_of(entry)
        }
        is_whole = all(map(store.exists, files))
        if is_new := not (now.get("folder") == name and is_whole):
            for target, path in files.items():
                # On an object store this would make a missing bucket, whose name may be a mistake.
                if "s3" not in store.protocol:
                    store.makedirs(target.rpartition("/")[0], exist_ok=True)
                store.put_file(str(path), target)
            # A reader may be halfway through the set before. It stays, unless it must be forgotten.
            previous = now.get("folder") if now.get("forgettings") == forgettings else None
            now = {
                "folder": name,
                "tables": {x.stem: f"{name}/{x.name}" for x in entries if x.suffix == ".parquet"},
                "previous": previous,
                "forgettings": forgettings,
            }
            store.pipe_file(f"{pointer}.new", json.dumps(now, indent=2).encode())
            store.mv(f"{pointer}.new", pointer)
        # Also on a repeat, in case the last export was stopped before this.
        _remove_other_sets(store, root, {name, now["previous"]})
    return is_new


def _remove_other_sets(store: AbstractFileSystem, root: str, kept: set[str | None]) -> None:
    store.invalidate_cache()
    for path in store.ls(root, detail=False):
        name = path.rstrip("/").rpartition("/")[2]
        if OWN_FOLDER.fullmatch(name) and name not in kept:
            store.rm(path, recursive=True)
