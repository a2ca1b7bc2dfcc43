"""Sending a workspace's published tables elsewhere."""

from pathlib import Path

from crowdvoice.core.workspace import PathLike, Workspace
from crowdvoice.tasks.connections.export import Export, export_tables


def export(url: PathLike, workspace: PathLike = ".") -> Export:
    """Send the published tables to a database, as `crowdvoice_<table>`, or to a folder.

    Readers there see the earlier set or this one. A repeat changes nothing.

    Args:
        url: a SQLAlchemy URL, an fsspec address such as `s3://bucket/reviews`, or a folder.
            `${NAME}` in it stands for an environment variable.
        workspace: the workspace's folder.
    """
    opened = Workspace.open(workspace)
    with opened.lock():
        return export_tables(opened, str(url), Path())
