"""Sends the published tables to a database or to a folder at any address."""

from dataclasses import dataclass
from pathlib import Path

from crowdvoice.core.addresses import is_address, is_database, shown
from crowdvoice.core.errors import UserError
from crowdvoice.core.files import read_json
from crowdvoice.core.hashing import hash_files
from crowdvoice.core.partitions import files_of
from crowdvoice.core.workspace import Workspace
from crowdvoice.store.tombstones import predates_forgetting


@dataclass(frozen=True)
class Export:
    """What an export did. `version` names the set of tables, and is the same for the same files."""

    destination: str
    version: str
    tables: list[str]
    is_new: bool

    def __str__(self) -> str:
        if not self.is_new:
            return f"{self.destination} has these tables already"
        return f"Exported to {self.destination}: {', '.join(self.tables)}"


def export_tables(workspace: Workspace, address: str, start: Path) -> Export:
    """A relative path starts from `start`. Hold the workspace lock."""
    manifest = workspace.insights / "manifest.json"
    if not manifest.exists():
        raise UserError(f"{workspace.root} has published nothing yet. Start with `crowdvoice run`.")
    if predates_forgetting(workspace, manifest):
        raise UserError(
            "The published tables still hold a review that was forgotten. Run `crowdvoice run`, "
            "and then export."
        )
    tables = {path.stem: path for path in sorted(workspace.insights.glob("*.parquet"))}
    version = hash_files([manifest, *(x for table in tables.values() for x in files_of(table))])
    if is_address(address) and is_database(address):
        from crowdvoice.tasks.connections.database_export import write_to_database

        is_new = write_to_database(address, start, tables, version, manifest.read_text("utf-8"))
    else:
        from crowdvoice.tasks.connections.folder_export import write_to_folder

        forgettings = read_json(manifest).get("forgettings", 0)
        is_new = write_to_folder(address, start, [*tables.values(), manifest], version, forgettings)
    return Export(shown(address), version, list(tables), is_new)
