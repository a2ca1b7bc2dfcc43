"""Brings a workspace's own files up to the installed release, and keeps its owner's settings."""

from importlib.resources import files

from crowdvoice.config.params import PipelineSettings, read_yaml
from crowdvoice.config.params_file import add_missing_sections, renew_released_defaults
from crowdvoice.core.files import write_json, write_text
from crowdvoice.core.workspace import Workspace
from crowdvoice.models.catalogue import CAPABILITIES
from crowdvoice.store.salts import move_salt_out_of_git
from crowdvoice.tasks.maintenance.dvc_yaml import CODE_FILE, install_graph

DEPLOYMENTS_FILE = "prefect.yaml"


def upgrade(workspace: Workspace) -> None:
    """The checkout, which has no code.yaml, gets its files from git."""
    move_salt_out_of_git(workspace)
    # Writing out the sections imports every method.
    if {*PipelineSettings.model_fields, *CAPABILITIES} - set(read_yaml(workspace.params)):
        renew_released_defaults(workspace.params)
        add_missing_sections(workspace.params)
    if (workspace.root / CODE_FILE).exists():
        install_files(workspace)


def install_files(workspace: Workspace) -> None:
    install_graph(workspace)
    if not workspace.format_file.exists():
        write_json(workspace.format_file, {})
    if not (deployments := workspace.root / DEPLOYMENTS_FILE).exists():
        write_text(deployments, files("crowdvoice.tasks").joinpath(DEPLOYMENTS_FILE).read_text())
