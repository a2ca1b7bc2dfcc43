"""Runs the stages of dvc.yaml, each as a Prefect task that waits for those before it."""

from functools import partial
from typing import Any

from prefect import State, allow_failure
from prefect.futures import PrefectFuture
from prefect.states import Completed

from crowdvoice.core.errors import RunFailedError, TransientError
from crowdvoice.flows.runtime.stage_pool import HaltedError, StagePool
from crowdvoice.flows.runtime.stage_worker import StageRequest
from crowdvoice.flows.runtime.supervision import say
from crowdvoice.flows.steps import Steps
from crowdvoice.tasks.collect import NO_CRAWL_VARIABLE
from crowdvoice.tasks.execution.experiments import remember_settings
from crowdvoice.tasks.snapshot import REFRESH_VARIABLE
from crowdvoice.tasks.stages import must_rerun, own_failure, passes_failure_on, stage_outcome

STALE = "Its last results stay published, marked as stale."
RETRIED = "No champion is replaced, and the next run tries again."


class Staging:
    """`plan` has the stages in running order, each with those that it needs.

    If the run `is_idle`, every stage is known to be fresh, and DVC is not asked.
    """

    def __init__(self, steps: Steps, plan: dict[str, list[str]], is_idle: bool) -> None:
        self._steps, self._plan, self._is_idle = steps, plan, is_idle
        self._workspace, self._states = steps.workspace, steps.record.stages
        self._states.update(dict.fromkeys(plan, "not reached"))
        self._is_refresh = steps.record.kind == "refresh"
        # A run with nothing stale starts no stage, which would do this.
        remember_settings(self._workspace)
        variables = [NO_CRAWL_VARIABLE, *[REFRESH_VARIABLE] * self._is_refresh]
        self._pool = StagePool(self._workspace, dict.fromkeys(variables, "1"))

    def run(self) -> None:
        futures: dict[str, PrefectFuture[Any]] = {}
        try:
            for name, upstream in self._plan.items():
                # Such a failure is passed on through the outputs, and stops no other capability.
                needs = [
                    allow_failure(futures[each]) if passes_failure_on(each) else futures[each]
                    for each in upstream
                ]
                task: Any = self._steps.task(name, partial(self._stage, name))
                futures[name] = task.submit(wait_for=needs)
            for future in futures.values():
                future.wait()
        finally:
            self._pool.halt()

    def _stage(self, name: str) -> State[Any]:
        self._states[name] = "failed"
        try:
            has_run = self._bring_up_to_date(name)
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

    def _bring_up_to_date(self, name: str) -> bool:
        """Whether the stage had to run."""
        # `allow_failure` also lets through what follows a stage that never ran.
        if any(self._states[each] == "not reached" for each in self._plan[name]):
            raise HaltedError
        if self._is_idle:
            return False
        force = must_rerun(self._workspace, name, self._is_refresh)
        result = self._pool.run(StageRequest(stage=name, force=force), say(name))
        if result.cost and result.ending != "fresh":
            self._steps.record.costs[name] = result.cost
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
