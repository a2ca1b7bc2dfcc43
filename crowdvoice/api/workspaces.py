"""Making a workspace."""

from pathlib import Path

from crowdvoice.config.params_file import render_params
from crowdvoice.core.errors import UserError
from crowdvoice.core.files import write_text
from crowdvoice.core.workspace import PathLike, Workspace
from crowdvoice.sample.sources import SAMPLE_SOURCES
from crowdvoice.store.salts import workspace_salt
from crowdvoice.tasks.maintenance import dvc_adapter
from crowdvoice.tasks.maintenance.dvc_yaml import CODE_FILE
from crowdvoice.tasks.maintenance.git_history import initialise_git
from crowdvoice.tasks.maintenance.upgrade import install_files

GIT_IGNORES = """
/.crowdvoice/
/data/.scratch/
/journal/rejected/
# DVC versions the parts, as data/raw. The folder stays, since a stage depends on it.
/journal/parts/*/
"""


def init(folder: PathLike, *, sample: bool = False) -> Path:
    """Make a workspace, with git, DVC, dvc.yaml and params.yaml, and return its path.

    Args:
        folder: a new folder, or one whose files do not clash with a workspace's.
        sample: list the bundled sample as the sources. Otherwise the workspace is empty.
    """
    workspace = Workspace(Path(folder).expanduser().resolve())
    root = workspace.root
    _refuse_clashes(workspace)
    for needed in (workspace.journal_parts, workspace.requests):
        write_text(needed / ".gitkeep", "")
    workspace_salt(workspace)
    with (root / ".gitignore").open("a", encoding="utf-8") as ignores:
        ignores.write(GIT_IGNORES)
    initialise_git(workspace)
    dvc_adapter.initialise(workspace)
    install_files(workspace)
    write_text(workspace.params, render_params(SAMPLE_SOURCES if sample else ()))
    return root


def _refuse_clashes(workspace: Workspace) -> None:
    root = workspace.root
    if root.exists() and not root.is_dir():
        raise UserError(f"{root} is a file. Name a folder.")
    if workspace.params.exists() and workspace.graph.exists():
        raise UserError(f"{root} is a workspace already. Use it, or name another folder.")
    # Stages replace their own folders under data/, whatever is in them.
    ours = [workspace.params, workspace.graph, root / CODE_FILE, *workspace.stage_folders]
    if clash := next((path for path in ours if path.exists()), None):
        raise UserError(f"A workspace would overwrite {clash}. Move it, or name another folder.")
