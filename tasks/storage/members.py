"""The store as it was when the snapshot was taken: a copy of that day's index."""

import shutil
from pathlib import Path

from pyarrow.dataset import Dataset

from crowdvoice.core.parquet import as_dataset
from crowdvoice.core.partitions import count_table, files_of
from crowdvoice.core.schema import fields_of
from crowdvoice.core.workspace import Workspace
from crowdvoice.tasks.storage.prepared import INDEX_SCHEMA, Prepared

MEMBERS = "members.parquet"
MEMBER_SCHEMA = fields_of(INDEX_SCHEMA, ["review_id", "text_hash"])


class Members:
    def __init__(self, workspace: Workspace) -> None:
        self._index, self._copy = Prepared(workspace).index_path, workspace.snapshot / MEMBERS

    def save(self, snapshot: Path) -> None:
        """Into the folder of the next snapshot."""
        shutil.copytree(self._index, snapshot / MEMBERS)

    def count(self) -> int:
        return count_table(self._copy)

    def differences(self) -> dict[str, Dataset]:
        """The tables `indexed` and `members`, less the files that both have, and so agree on."""
        now, then = ({x.name: x for x in files_of(each)} for each in (self._index, self._copy))
        return {
            "indexed": as_dataset((now[x] for x in now if x not in then), INDEX_SCHEMA),
            "members": as_dataset((then[x] for x in then if x not in now), MEMBER_SCHEMA),
        }
