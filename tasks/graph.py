"""Gives a workspace outside the checkout its dvc.yaml.

The checkout's stages depend on source files by relative path. Installed code has no such path, so
there each stage depends instead on a hash of those files, kept in code.yaml.
"""

import logging
from importlib.resources import files
from io import StringIO
from pathlib import Path

from ruamel.yaml import YAML

from crowdvoice.core.files import write_text
from crowdvoice.core.hashing import hash_files, hash_text
from crowdvoice.core.workspace import Workspace
from crowdvoice.tasks.settings import read_yaml

log = logging.getLogger(__name__)

CODE_FILE = "code.yaml"
CODE_FOLDERS = ("crowdvoice", "crawlers", "flows", "models", "tasks")
CODE_HEADING = "# Hashes of the installed code. `crowdvoice run` keeps them current.\n"
# In code.yaml: the hash of dvc.yaml as it was written, which tells whether a user has edited it.
GRAPH_KEY = "graph"


def code_hash(*sources: str) -> str:
    """Hash source files and folders, named by their paths in the checkout."""
    paths: list[Path] = []
    for source in sources:
        folder, _, inner = source.partition("/")
        package = folder if folder == "crowdvoice" else f"crowdvoice.{folder}"
        path = Path(str(files(package))) / inner
        found = sorted(path.rglob("*")) if path.is_dir() else [path]
        paths += [each for each in found if each.is_file() and "__pycache__" not in each.parts]
    return hash_files(paths)


def install_graph(workspace: Workspace) -> None:
    """Write code.yaml, and dvc.yaml too unless its owner has edited it."""
    graph, hashes = _installed_graph()
    code_file = workspace.root / CODE_FILE
    written = read_yaml(code_file).get(GRAPH_KEY) if code_file.exists() else None
    if not workspace.graph.exists() or written == hash_text(workspace.graph.read_text("utf-8")):
        written = hash_text(graph)
        _write_if_changed(workspace.graph, graph)
    elif written != hash_text(graph):
        log.warning(
            "dvc.yaml has your edits, so this release's graph was not put in its place. "
            "To see that graph, run `crowdvoice init` on a new folder."
        )
    lines = [f'{key}: "{value}"\n' for key, value in {GRAPH_KEY: written, **hashes}.items()]
    _write_if_changed(code_file, CODE_HEADING + "".join(lines))


def refresh_graph(workspace: Workspace) -> None:
    """Bring a workspace made by `init` up to the installed release. The checkout needs nothing."""
    if (workspace.root / CODE_FILE).exists():
        install_graph(workspace)


def _installed_graph() -> tuple[str, dict[str, str]]:
    yaml = YAML()
    yaml.width = 120
    yaml.indent(sequence=4, offset=2)
    graph = yaml.load(files("crowdvoice.tasks").joinpath("graph.yaml").read_text("utf-8"))
    hashes = {}
    for name, entry in graph["stages"].items():
        stage = entry.get("do", entry)
        code = [path for path in stage["deps"] if path.split("/")[0] in CODE_FOLDERS]
        for path in code:
            stage["deps"].remove(path)
        hashes[name] = code_hash(*code)
        params = [*stage.pop("params", []), {CODE_FILE: [name]}]
        stage.insert(list(stage).index("deps") + 1, "params", params)
    text = StringIO()
    yaml.dump(graph, text)
    return text.getvalue(), hashes


def _write_if_changed(path: Path, text: str) -> None:
    if not path.exists() or path.read_text("utf-8") != text:
        write_text(path, text)
