"""The sections of params.yaml that say how the pipeline is run. None changes a result."""

from typing import Annotated, Literal
from zoneinfo import available_timezones

from pydantic import AfterValidator, Field

from crowdvoice.config.section import Section

Deployment = Literal["refresh", "retrain", "prune"]
DEPLOYMENTS: tuple[Deployment, ...] = ("refresh", "retrain", "prune")


def _check_timezone(name: str) -> str:
    if name not in available_timezones():
        raise ValueError(f"{name!r} is not a time zone. Give one such as UTC or Europe/Berlin.")
    return name


class Schedules(Section):
    """When `crowdvoice serve` runs what. A schedule of null runs only when started by hand."""

    # Only Prefect can read a cron schedule, so flows/cron.py checks them.
    timezone: Annotated[str, AfterValidator(_check_timezone)] = "UTC"
    """The time zone of the three cron schedules, such as Europe/Berlin."""
    refresh: str | None = "0 */6 * * *"
    """When to collect new reviews, score them with the champions, and publish."""
    retrain: str | None = "0 3 * * 0"
    """When to train on the store as it stands, and promote what is better."""
    prune: str | None = "30 4 * * *"
    """When to drop old versions of the data, and old Prefect runs."""
    on_workers: list[Deployment] = Field([])
    """The schedules that prefect.yaml deploys to a work pool, and that `serve` leaves alone, such
    as [retrain]."""
    grace_minutes: float = Field(120.0, ge=0)
    """A run that has not ended this many minutes after its time is overdue."""
    name: str | None = Field(None, pattern=r"^[\w.-]+$")
    """The name of this workspace's deployments. null uses the folder's name. Workspaces on one
    Prefect server need different names."""


class Retries(Section):
    """What a run does after a passing fault, such as a killed stage or a failed download."""

    count: int = Field(2, ge=0, le=10)
    """How many more times it tries."""
    seconds: float = Field(15.0, ge=0)
    """The wait before the first retry. It doubles each time."""


class History(Section):
    """What is kept of past runs."""

    commit: bool = False
    """Record each run that publishes as a git commit."""
    push: bool = False
    """Send each run's data to DVC's default remote."""
    push_git: bool = False
    """Send each commit to the branch's upstream."""
    keep: int = Field(10, ge=1)
    """`prune` keeps the data of this many commits in DVC's cache."""
    prefect_days: float = Field(30.0, ge=0)
    """`prune` deletes this workspace's Prefect runs that are more days old than this."""
