"""The secrets that authors' names are hashed with. With one, a guessed name can be confirmed."""

import hashlib
import os
import secrets
from contextlib import suppress
from functools import cache
from pathlib import Path

import pyarrow as pa
from platformdirs import user_data_path

from crowdvoice.core.errors import UserError
from crowdvoice.core.files import replacing, write_text
from crowdvoice.core.row_hashes import pseudonyms
from crowdvoice.core.workspace import Workspace

SALT_VARIABLE = "CROWDVOICE_SALT"
# Where format 1 kept it, in git.
COMMITTED_SALT = "journal/salt"


class MissingSaltError(UserError):
    """With another salt, authors would get new ids, and forgotten ones would come back."""


def workspace_salt(workspace: Workspace) -> str:
    """Made on first use. Hold the workspace lock."""
    move_salt_out_of_git(workspace)
    given = os.environ.get(SALT_VARIABLE, "").strip()
    salts = list(filter(None, [_read(workspace.salt_file), given]))
    if not workspace.salt_hash.exists():
        return _adopt(workspace, next(iter(salts), None) or secrets.token_hex(16))
    if right := next((each for each in salts if _hash(each) == _read(workspace.salt_hash)), None):
        return right
    problem = "has another workspace's salt" if salts else "lacks the salt"
    raise MissingSaltError(
        f"{workspace.root} {problem} for its author ids, which git does not hold. To import or "
        f"forget here, copy .crowdvoice/salt from the original workspace, or set {SALT_VARIABLE} "
        "to what that file holds."
    )


def move_salt_out_of_git(workspace: Workspace) -> None:
    """To another path, since git deletes a file that an older commit has and a newer one lacks."""
    if salt := committed_salt(workspace):
        _adopt(workspace, salt)
        (workspace.root / COMMITTED_SALT).unlink()


def committed_salt(workspace: Workspace) -> str:
    return _read(workspace.root / COMMITTED_SALT)


@cache
def user_salt() -> str:
    """For work with no workspace. It lasts, so that an author has one id in all a user's tables."""
    path, salt = user_data_path("crowdvoice") / "salt", secrets.token_hex(16)
    # With no home to write to, the ids hold for this process alone.
    with suppress(OSError):
        if not path.exists():
            _write_secret(path, salt)
        return _read(path) or salt
    return salt


def relayed_ids(names: pa.ChunkedArray, salt: str) -> list[pa.Array]:
    """The ids that these authors have if they came through a table of `read` or `import --out`.

    Such a table has ids already, which a workspace hashes again. In format 1 they had no salt.
    """
    tables = (pa.chunked_array([pseudonyms(names, first)]) for first in (user_salt(), ""))
    return [pseudonyms(ids, salt) for ids in tables]


def _adopt(workspace: Workspace, salt: str) -> str:
    _write_secret(workspace.salt_file, salt)
    write_text(workspace.salt_hash, f"{_hash(salt)}\n")
    return salt


def _write_secret(path: Path, secret: str) -> None:
    with replacing(path) as temporary:
        temporary.touch(mode=0o600)
        temporary.write_text(f"{secret}\n")


def _read(path: Path) -> str:
    return path.read_text().strip() if path.exists() else ""


def _hash(salt: str) -> str:
    return hashlib.sha256(salt.encode()).hexdigest()
