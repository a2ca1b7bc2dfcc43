"""Runs the stages of dvc.yaml, each as a Prefect task that waits for those before it."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from graphlib import TopologicalSorter
from queue import SimpleQueue
from typing import Any

from prefect import State, allow_failure
from prefect.futures import PrefectFuture
from prefect.states import Completed

from crowdvoice.core.errors import RunFailedError, TransientError
from crowdvoice.flows.plan import KnownFresh, chain_lengths
from crowdvoice.flows.runtime.stage_pool import HaltedError, StagePool
from crowdvoice.flows.runtime.stage_worker import StageRequest, StageResult
from crowdvoice.flows.runtime.supervision import say
from crowdvoice.flows.steps import Steps
from crowdvoice.tasks.collect import NO_CRAWL_VARIABLE
from crowdvoice.tasks.execution.experiments import remember_settings
from crowdvoice.tasks.execution.machine import PARALLEL_STAGES
from crowdvoice.tasks.snapshot import REFRESH_VARIABLE
from crowdvoice.tasks.stages import must_rerun, own_failure, passes_failure_on, stage_outcome

STALE = "Its last results stay published, marked as stale."
RETRIED = "No champion is replaced, and the next run tries again."


@contextmanager
def open_pool(steps: Steps) -> Iterator[StagePool]:
    variables = [NO_CRAWL_VARIABLE, *[REFRESH_VARIABLE] * (steps.record.kind == "refresh")]
    pool = StagePool(steps.workspace, dict.fromkeys(variables, "1"))
    try:
        yield pool
    finally:
        pool.halt()


class Staging:
    """`plan` has the stages in running order, each with those that it needs.

    If the run `is_idle`, every stage is known to be fresh, and DVC is not asked.
    """

    def __init__(
        self, steps: Steps, pool: StagePool, plan: dict[str, list[str]], is_idle: bool
    ) -> None:
        self._steps, self._pool, self._plan, self._is_idle = steps, pool, plan, is_idle
        self._workspace, self._states = steps.workspace, steps.record.stages
        self._futures: dict[str, PrefectFuture[Any]] = {}
        self._known_fresh = KnownFresh(plan)
        self._states.update(dict.fromkeys(plan, "not reached"))
        self._is_refresh = steps.record.kind == "refresh"
        # A run with nothing stale starts no stage, which would do this.
        remember_settings(self._workspace)

    def run(self) -> None:
        """The longest chain of stages goes first, so that no core idles at the end."""
        sorter, lengths = TopologicalSorter(self._plan), chain_lengths(self._plan)
        sorter.prepare()
        ready, running, ended = list[str](), 0, SimpleQueue[str]()
        while sorter.is_active():
            ready = sorted([*ready, *sorter.get_ready()], key=lambda name: -lengths[name])
            is_alone = running + len(ready) == 1
            if is_alone and ready and not lengths[ready[0]]:
                self._pool.keep_one()
            while ready and running < PARALLEL_STAGES:
                self._submit(ready.pop(0), is_alone, ended)
                running += 1
            sorter.done(ended.get())
            running -= 1

    def _submit(self, name: str, is_alone: bool, ended: SimpleQueue[str]) -> None:
        # Such a failure is passed on through the outputs, and stops no other capability.
        needs = [
            allow_failure(self._futures[each]) if passes_failure_on(each) else self._futures[each]
            for each in self._plan[name]
        ]
        task: Any = self._steps.task(name, partial(self._stage, name, is_alone))
        self._futures[name] = task.submit(wait_for=needs)
        self._futures[name].add_done_callback(lambda _: ended.put(name))

    def _stage(self, name: str, is_alone: bool) -> State[Any]:
        self._states[name] = "failed"
        try:
            has_run = self._bring_up_to_date(name, is_alone)
        except HaltedError:
            self._states[name] = "not reached"
            return Completed(name="Skipped", message="An earlier stage failed.")
        if failure := own_failure(self._workspace, name):
            sequel = STALE if name.startswith("score@") else RETRIED
            raise RunFailedError(f"{failure.rstrip('.')}. {sequel}")
        self._states[name] = "ran" if has_run else "fresh"
        if not has_run:
            say(name)("up to date")
            return Completed(name="Cached")
        outcome = stage_outcome(self._workspace, name)
        return Completed(name="Skipped" if outcome and outcome.state != "done" else "Completed")

    def _bring_up_to_date(self, name: str, is_alone: bool) -> bool:
        """Whether the stage had to run."""
        # `allow_failure` also lets through what follows a stage that never ran.
        if any(self._states[each] == "not reached" for each in self._plan[name]):
            raise HaltedError
        if self._is_idle:
            return False
        force = must_rerun(self._workspace, name, self._is_refresh)
        if name in self._known_fresh and not force:
            return False
        follows = any(self._states[each] == "ran" for each in self._plan[name])
        # Beside another stage, a survey would read files that are being written.
        result = self._ask(
            StageRequest(stage=name, force=force, surveys=is_alone, is_likely_stale=follows)
        )
        if result.is_good:
            return result.ending == "ran"
        if result.ending == "transient" and self._steps.may_retry:
            raise TransientError(result.message)
        if result.ending != "disk full" and passes_failure_on(name):
            # The stage records its failure, and the rest is published without it.
            give_up = StageRequest(stage=name, force=True, failure=result.message)
            if self._pool.run(give_up, lambda _: None).is_good:
                return True
        if result.ending == "disk full" or passes_failure_on(name):
            self._pool.halt()
        raise RunFailedError(result.message)

    def _ask(self, request: StageRequest) -> StageResult:
        name, result = request.stage, self._pool.run(request, say(request.stage))
        if result.stale is not None:
            self._known_fresh.note_survey(result.stale)
        if result.ending != "fresh":
            self._known_fresh.note_run(name)
            if result.cost:
                self._steps.record.costs[name] = result.cost
        return result
