"""The flow's view of dvc.yaml. It uses DVC's internals, so DVC is pinned and this is tested."""

from collections.abc import Collection, Mapping, Sequence
from graphlib import TopologicalSorter

from dvc.repo import lock_repo

from crowdvoice.core.errors import UserError, suggest
from crowdvoice.core.workspace import Workspace
from crowdvoice.flows.remembered_hashes import dependencies_hashed_once
from crowdvoice.tasks.maintenance.dvc_adapter import open_repo


class DvcGraph:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def plan(self, targets: Sequence[str] = ()) -> dict[str, list[str]]:
        """The targets and all that they need, in running order, each with its upstream stages.

        `train` stands for that stage of every capability, and `train@digest` for one.
        """
        with open_repo(self._workspace) as repo:
            # In DVC's graph, a stage's successors are the stages that it depends on.
            graph = repo.index.graph
            # Not `addressing`: that depends on the current folder.
            names = {each: each.name for each in graph if each.path == str(self._workspace.graph)}
            upstream = {
                name: sorted(names[each] for each in graph.successors(stage) if each in names)
                for stage, name in names.items()
            }
        wanted = [name for target in targets for name in _matching(target, upstream)]
        wanted = wanted or list(upstream)
        for name in wanted:
            wanted += [earlier for earlier in upstream[name] if earlier not in wanted]
        order = TopologicalSorter(upstream).static_order()
        return {name: upstream[name] for name in order if name in wanted}

    def stale_stages(self, names: Collection[str]) -> set[str]:
        """As things stand. One of the others turns stale only if a stage before it runs."""
        with open_repo(self._workspace) as repo, lock_repo(repo), dependencies_hashed_once():
            own = (each for each in repo.index.stages if each.path == str(self._workspace.graph))
            return {each.name for each in own if each.name in names and each.status()}


def _matching(target: str, stages: Mapping[str, object]) -> list[str]:
    matches = [name for name in stages if target in (name, name.split("@")[0])]
    if not matches:
        names = dict.fromkeys(each for name in stages for each in (name.split("@")[0], name))
        raise UserError(f"There is no stage {target!r}. {suggest(target, names)}")
    return matches
