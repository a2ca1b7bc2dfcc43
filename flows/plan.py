"""Which stages a run takes, in which order, and which it need not ask DVC about."""

from collections.abc import Iterable, Mapping, Sequence
from graphlib import TopologicalSorter

from crowdvoice.core.errors import UserError, suggest
from crowdvoice.core.workspace import Workspace
from crowdvoice.tasks.maintenance.dvc_adapter import stage_graph
from crowdvoice.tasks.maintenance.dvc_yaml import listed_capabilities


def plan_stages(workspace: Workspace, targets: Sequence[str] = ()) -> dict[str, list[str]]:
    """The targets and all that they need, in running order, each with its upstream stages.

    `train` stands for that stage of every capability, and `train@digest` for one.
    """
    graph, places = (
        stage_graph(workspace),
        {x: n for n, x in enumerate(listed_capabilities(workspace))},
    )
    names = sorted(graph, key=lambda name: places.get(name.partition("@")[2], -1))
    upstream = {name: graph[name] for name in names}
    wanted = [name for target in targets for name in _matching(target, upstream)] or names
    for name in wanted:
        wanted += [earlier for earlier in upstream[name] if earlier not in wanted]
    order = TopologicalSorter(upstream).static_order()
    return {name: upstream[name] for name in order if name in wanted}


def chain_lengths(plan: Mapping[str, list[str]]) -> dict[str, int]:
    """For each stage, the most that must run one after another once it has ended."""
    lengths = dict.fromkeys(plan, 0)
    for name in reversed(list(plan)):
        for earlier in plan[name]:
            lengths[earlier] = max(lengths[earlier], lengths[name] + 1)
    return lengths


class KnownFresh:
    """The stages that DVC found fresh in a survey, and of whose needs none has run since."""

    def __init__(self, plan: Mapping[str, list[str]]) -> None:
        self._plan, self._names = plan, set[str]()

    def __contains__(self, name: str) -> bool:
        return name in self._names

    def note_survey(self, stale: Iterable[str]) -> None:
        self._names = self._plan.keys() - stale

    def note_run(self, name: str) -> None:
        self._names -= {each for each, upstream in self._plan.items() if name in upstream}


def _matching(target: str, stages: Mapping[str, object]) -> list[str]:
    matches = [name for name in stages if target in (name, name.split("@")[0])]
    if not matches:
        names = dict.fromkeys(each for name in stages for each in (name.split("@")[0], name))
        raise UserError(f"There is no stage {target!r}. {suggest(target, names)}")
    return matches
