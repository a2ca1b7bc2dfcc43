"""Gives a workspace outside the checkout its dvc.yaml.

The checkout's stages depend on source files by relative path. Installed code has no such path, so
there each stage depends instead on a hash of those files, kept in code.yaml.
"""

import logging
import re
from collections.abc import Hashable
from importlib.resources import files
from io import StringIO
from typing import Any

from ruamel.yaml import YAML

from crowdvoice.config.params import read_yaml
from crowdvoice.core.files import write_text
from crowdvoice.core.workspace import Workspace
from crowdvoice.tasks.storage.code_hashes import code_hash

log = logging.getLogger(__name__)

CODE_FILE = "code.yaml"
CODE_FOLDERS = ("crowdvoice", "crawlers", "flows", "models", "tasks")
KEY, USES = "${key}", "${item.uses}"
CODE_HEADING = "# Hashes of the installed code. `crowdvoice run` keeps them current.\n"
# dvc.yaml as the last release wrote it, which tells its owner's edits from the next one's changes.
RELEASED_GRAPH = ".dvc/released.yaml"


def install_graph(workspace: Workspace) -> None:
    """Write code.yaml, and bring dvc.yaml up to this release with its owner's edits kept."""
    text, hashes = _installed_graph()
    released = workspace.root / RELEASED_GRAPH
    last = released.read_text("utf-8") if released.exists() else None
    if last != text:
        theirs = workspace.graph.read_text("utf-8") if workspace.graph.exists() else last
        write_text(workspace.graph, text if theirs == last else _merged(workspace, last, text))
        write_text(released, text)
    lines = CODE_HEADING + "".join(f'{key}: "{value}"\n' for key, value in hashes.items())
    code_file = workspace.root / CODE_FILE
    if not code_file.exists() or code_file.read_text("utf-8") != lines:
        write_text(code_file, lines)


def listed_capabilities(workspace: Workspace) -> list[str]:
    """Those that the workspace's dvc.yaml runs, in its order."""
    variables = [x for x in read_yaml(workspace.graph).get("vars", []) if isinstance(x, dict)]
    return [name for each in variables for name in each.get("capabilities") or ()]


def _merged(workspace: Workspace, last: str | None, text: str) -> str:
    # For its message, should the file be broken.
    read_yaml(workspace.graph)
    yaml = _yaml()
    graph = merge(yaml.load(last) if last else ABSENT, yaml.load(workspace.graph), yaml.load(text))
    log.info("dvc.yaml now has this release's stages, and still has your edits.")
    return _dumped(graph)


def _installed_graph() -> tuple[str, dict[str, str]]:
    """With a hash for each stage, or for each of its capabilities, in place of the source files."""
    graph = _yaml().load(files("crowdvoice.tasks").joinpath("graph.yaml").read_text("utf-8"))
    uses = {key: item.pop("uses") for key, item in graph["vars"][0]["capabilities"].items()}
    hashes = {}
    for name, entry in graph["stages"].items():
        stage = entry.get("do", entry)
        code = [x for x in stage["deps"] if x.split("/")[0] in (*CODE_FOLDERS, USES)]
        for path in code:
            stage["deps"].remove(path)
        if "do" in entry:
            for key, used in uses.items():
                own = (x.replace(KEY, key).replace(USES, used) for x in code)
                hashes[f"{name}_{key}"] = code_hash(*own)
            name = f"{name}_{KEY}"
        else:
            hashes[name] = code_hash(*code)
        params = [*stage.pop("params", []), {CODE_FILE: [name]}]
        stage.insert(list(stage).index("deps") + 1, "params", params)
    return re.sub(r" *# It `uses`.*\n", "", _dumped(graph)), hashes


def _yaml() -> YAML:
    yaml = YAML()
    yaml.width = 120
    yaml.indent(sequence=4, offset=2)
    return yaml


def _dumped(graph: object) -> str:
    text = StringIO()
    _yaml().dump(graph, text)
    return text.getvalue()


ABSENT = object()


def merge(base: Any, theirs: Any, release: Any) -> Any:
    """What changed from `base` to `release` is applied to `theirs`, in place, with its comments.

    Where both changed one value, theirs stays. With `base` ABSENT, nothing of theirs is removed.
    """
    if release == base or (theirs is ABSENT and base is not ABSENT):
        return theirs
    if isinstance(theirs, dict) and isinstance(release, dict):
        return _merge_entries(base if isinstance(base, dict) else {}, theirs, release)
    if isinstance(theirs, list) and isinstance(release, list):
        keyed = (
            _by_name(each if isinstance(each, list) else []) for each in (base, theirs, release)
        )
        theirs[:] = _merge_entries(*keyed).values()
        return theirs
    return release if theirs is ABSENT or theirs == base else theirs


def _merge_entries(base: dict[Any, Any], theirs: dict[Any, Any], release: dict[Any, Any]) -> Any:
    for key in {**release, **base}:
        value = merge(*(each.get(key, ABSENT) for each in (base, theirs, release)))
        if value is ABSENT:
            theirs.pop(key, None)
        else:
            theirs[key] = value
    return theirs


def _by_name(entries: list[Any]) -> dict[Hashable, Any]:
    """DVC's lists hold a name, or a name with its options."""
    return {next(iter(each), None) if isinstance(each, dict) else each: each for each in entries}
