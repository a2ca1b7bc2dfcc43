"""Going back to an earlier champion, forgetting reviews, and dropping old versions."""

from crowdvoice.config.params import load_settings
from crowdvoice.core.errors import UserError
from crowdvoice.core.workspace import PathLike, Workspace
from crowdvoice.models.catalogue import find_capability
from crowdvoice.tasks.maintenance import forget as forgetting
from crowdvoice.tasks.maintenance.forget import Forgotten
from crowdvoice.tasks.maintenance.prune import drop_old_versions, shared_cache
from crowdvoice.tasks.maintenance.rollback import hold_previous, release_hold


def rollback(capability: str, workspace: PathLike = ".", *, release: bool = False) -> str:
    """Hold a capability at its previous champion, and return that model's id.

    Each call goes one further back. The next run publishes that model's results, and no retraining
    replaces it. With `release`, promotion chooses again from the next run on.

    Raises:
        UserError: if there is no earlier champion, or nothing to release.
    """
    name, opened = find_capability(capability).name, Workspace.open(workspace)
    with opened.lock():
        return release_hold(opened, name) if release else hold_previous(opened, name)


def forget(
    workspace: PathLike = ".",
    *,
    review: str | None = None,
    author: str | None = None,
    purge: bool = False,
    dry_run: bool = False,
) -> Forgotten:
    """Remove a review, or all of an author's, and keep them from being collected again.

    The next run trains anew, and publishes without them.

    Args:
        workspace: its folder.
        review: a review_id.
        author: the name as its source gives it, or an author_id.
        purge: also empty DVC's cache of every version that may hold the text.
        dry_run: only say what would be removed.

    Raises:
        UserError: if nothing that is stored or already forgotten matches, or if the name is a
            placeholder such as "Amazon Customer".
    """
    author = author and author.strip()
    if bool(review) == bool(author):
        raise UserError("Name either one review, with --review ID, or one author: --author NAME.")
    opened = Workspace.open(workspace)
    with opened.lock():
        return forgetting.forget(opened, review, author, purge, dry_run)


def prune(workspace: PathLike = ".", *, keep: int | None = None) -> int:
    """Drop old versions from DVC's cache, and count the bytes freed. No review is ever dropped.

    The current data stays, and that of the last `keep` commits: by default, history.keep.
    """
    opened = Workspace.open(workspace)
    keep = load_settings(opened.params).pipeline.history.keep if keep is None else keep
    if keep < 1:
        raise UserError(f"--keep is {keep}. Give 1 or more: the current version always stays.")
    if shared := shared_cache(opened):
        raise UserError(
            f"DVC's cache, {shared}, is outside the workspace, so other projects may share it. "
            "Prune it with `dvc gc --projects`."
        )
    with opened.lock():
        return drop_old_versions(opened, keep)
