"""The schedules mean to us what they mean to Prefect."""

import asyncio
import re
import subprocess
import sys
from datetime import UTC, datetime

import pytest

import crowdvoice
from crowdvoice.config.operations import Schedules
from crowdvoice.flows.cron import next_firing
from crowdvoice.flows.monitoring.records import Timetable
from tests.support import configure

MONDAY = datetime(2026, 3, 2, 3, tzinfo=UTC)


@pytest.mark.parametrize(
    ("cron", "due"),
    [
        # An odd day or a Monday, where some crons want both.
        ("0 3 */2 * 1", "2026-03-03T03:00:00"),
        ("0 3 * * L5", "2026-03-27T03:00:00"),
        ("@daily", "2026-03-03T00:00:00"),
        ("0 3 * * 1", "2026-03-09T03:00:00"),
        ("* * * * * */4", "2026-03-02T03:00:04"),
    ],
)
def test_status_expects_a_run_when_prefect_fires_it(workspace, cron, due):
    configure(workspace, schedules={"refresh": cron})
    Timetable.mark(workspace, "refresh", MONDAY)
    assert crowdvoice.status(workspace.root)["schedules"]["due"] == {"refresh": f"{due}+00:00"}


@pytest.mark.parametrize(
    ("cron", "problem"),
    [
        ("0 3 * * 5L", "is not a cron schedule"),
        ("daily", "is not a cron schedule"),
        ("", "is not a cron schedule"),
        ("0 0 30 2 *", "never fires"),
    ],
)
def test_a_schedule_that_prefect_cannot_fire_is_named_by_each_command(workspace, cron, problem):
    configure(workspace, schedules={"retrain": cron})
    message = f"params.yaml: schedules.retrain: {cron!r} {problem}"
    for command in (crowdvoice.run, crowdvoice.serve):
        with pytest.raises(crowdvoice.UserError, match=re.escape(message)):
            command(workspace.root)
    status = crowdvoice.status(workspace.root)
    assert message in status["problems"][0]["text"]
    assert not status["healthy"]


@pytest.mark.parametrize(("day", "hour"), [(28, 5), (29, 4)])
def test_a_schedule_keeps_its_local_hour_when_the_clocks_change(day, hour):
    schedules = Schedules(refresh="0 6 * * *", timezone="Europe/Berlin")
    midnight = datetime(2026, 3, day, tzinfo=UTC)
    assert next_firing(schedules, "refresh", midnight) == midnight.replace(hour=hour)


def test_the_default_schedules_are_read_even_inside_an_event_loop():
    async def in_a_notebook():
        return [next_firing(Schedules(), name, MONDAY) for name in ("refresh", "retrain", "prune")]

    firings = [f"{each:%d %H:%M}" for each in asyncio.run(in_a_notebook())]
    assert firings == ["02 06:00", "08 03:00", "02 04:30"]


def test_status_does_without_prefect_until_a_schedule_has_to_be_read(workspace):
    program = "import crowdvoice, sys; crowdvoice.status('.'); print('prefect' in sys.modules)"
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=workspace.root)
    assert printed == b"False\n"
