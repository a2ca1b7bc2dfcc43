"""Reads the schedules with Prefect's own code, since it is Prefect that fires them."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

from crowdvoice.config.operations import DEPLOYMENTS, Deployment, Schedules
from crowdvoice.core.errors import UserError


def check_schedules(schedules: Schedules) -> None:
    """The defaults are known to be good, so with them Prefect is not imported."""
    for name in DEPLOYMENTS:
        if getattr(schedules, name) != getattr(Schedules(), name):
            next_firing(schedules, name, datetime.now(UTC))


def next_firing(schedules: Schedules, name: Deployment, after: datetime) -> datetime | None:
    """In the schedules' time zone. None for a deployment with no schedule."""
    if (cron := getattr(schedules, name)) is None:
        return None
    from prefect.server.schemas.schedules import CronSchedule

    try:
        schedule = CronSchedule(cron=cron, timezone=schedules.timezone)
    except ValueError:
        raise _mistake(name, cron, "is not a cron schedule that Prefect reads") from None
    # Prefect counts the start itself.
    start = after.replace(microsecond=0) + timedelta(seconds=1)
    # In a notebook, this thread has an event loop already.
    with ThreadPoolExecutor(1) as thread:
        try:
            [firing] = thread.submit(asyncio.run, schedule.get_dates(1, start)).result()
        except ValueError:
            raise _mistake(name, cron, "never fires") from None
    return datetime.combine(firing.date(), firing.timetz())


def _mistake(name: Deployment, cron: str, problem: str) -> UserError:
    return UserError(
        f"params.yaml: schedules.{name}: {cron!r} {problem}. Give minute, hour, day, month and "
        'weekday, as in "30 6 * * *", or "0 3 * * L5" for the last Friday of a month.'
    )
