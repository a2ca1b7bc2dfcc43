"""Tells the owner of each problem once, and a monitor of each good run.

The addresses hold secrets, so they come from the environment and stand in no message.
"""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from filelock import FileLock
from pydantic import BaseModel

from crowdvoice.core.files import read_json, write_json
from crowdvoice.core.messages import counted, without_credentials
from crowdvoice.core.proxies import bypassing_proxy
from crowdvoice.core.workspace import HEARTBEAT_VARIABLE, NOTIFY_VARIABLE, Workspace
from crowdvoice.flows.monitoring.records import Kind, Problem

# These are sent as warnings. Any other kind is grave: it goes first, and as a failure.
MILD: tuple[Kind, ...] = ("dry", "shift", "complaint")
TIMEOUT_SECONDS, TRIES = 10, 3
TALKATIVE_LIBRARIES = ("apprise", "httpcore", "httpx", "requests", "urllib3")


class Notified(BaseModel):
    """The keys that some address was told of, and what each has yet to get, by its number."""

    keys: list[str] = []
    unsent: dict[int, list[Problem]] = {}


def notify(workspace: Workspace, is_complete: bool = False) -> str | None:
    """Send each address the problems that it has not had yet, and say what came of it.

    Only a run that `is_complete` shows that a problem is over. If it comes back, it is new.
    """
    if not (addresses := os.environ.get(NOTIFY_VARIABLE, "").split()):
        return None
    # Only now, since it imports pandas.
    from crowdvoice.flows.monitoring.problems import find_problems

    path = workspace.local / "notified.json"
    with FileLock(path.with_suffix(".lock")):
        before = Notified.model_validate(read_json(path) if path.exists() else {})
        problems = [replace(p, text=without_credentials(p.text)) for p in find_problems(workspace)]
        current = {problem.key for problem in problems}
        new = [problem for problem in problems if problem.key not in before.keys]
        sent: set[Problem] = set()
        unsent = {}
        for number, address in enumerate(addresses, 1):
            owed = [p for p in before.unsent.get(number, []) if all(p.key != n.key for n in new)]
            due = sorted([*new, *owed], key=lambda problem: problem.kind in MILD)
            worded = [p if p.key in current else replace(p, text=f"Earlier: {p.text}") for p in due]
            count = _send(workspace, address, worded) if due else 0
            sent.update(due[:count])
            if due[count:]:
                unsent[number] = due[count:]
        # A rise that flickers around the threshold within its period is still one rise.
        lasting = {key for key in before.keys if not is_complete or key.startswith("complaint ")}
        told = lasting | current & {*before.keys, *(problem.key for problem in sent)}
        with suppress(OSError):
            write_json(path, Notified(keys=sorted(told), unsent=unsent).model_dump(mode="json"))
    notes = [f"Notified of {counted(len(sent), 'problem')}."] if sent else []
    for number, left in unsent.items():
        place = f"address {number} in {NOTIFY_VARIABLE}"
        notes.append(f"Could not notify {place} of {counted(len(left), 'problem')}.")
    if unsent:
        notes.append(check_addresses() or "The next run tries again.")
    return " ".join(notes) or None


def beat() -> str | None:
    """Call the heartbeat's address, and say what came of it."""
    if not (address := os.environ.get(HEARTBEAT_VARIABLE)):
        return None
    import httpx

    for _ in range(TRIES):
        with _silenced(), _direct_to_loopback(), suppress(httpx.HTTPError, httpx.InvalidURL):
            httpx.get(address, timeout=TIMEOUT_SECONDS, follow_redirects=True).raise_for_status()
            return "Sent the heartbeat."
    return f"Could not send the heartbeat to {HEARTBEAT_VARIABLE}."


def check_addresses() -> str | None:
    """What is wrong with the addresses, if anything, without sending to them."""
    addresses = os.environ.get(NOTIFY_VARIABLE, "").split()
    if addresses:
        from apprise import Apprise

        with _silenced():
            for number, address in enumerate(addresses, 1):
                if not Apprise().add(address):
                    return f"Address {number} in {NOTIFY_VARIABLE} is not an Apprise URL."
    if not (os.environ.get(HEARTBEAT_VARIABLE) or "http://").startswith(("http://", "https://")):
        return f"{HEARTBEAT_VARIABLE} must start with http:// or https://."
    return None


def _send(workspace: Workspace, address: str, problems: list[Problem]) -> int:
    """How many of the problems, from the first on, reached the address."""
    from apprise import Apprise

    from crowdvoice.flows.monitoring.delivery import deliver

    is_grave = any(problem.kind not in MILD for problem in problems)
    with _silenced(), _direct_to_loopback():
        counts = [deliver(workspace, service, problems, is_grave) for service in Apprise(address)]
    return min(counts, default=0)


@contextmanager
def _direct_to_loopback() -> Iterator[None]:
    """For a receiver on this machine. Apprise takes its proxy from the environment alone."""
    before = {name: os.environ.get(name) for name in bypassing_proxy()}
    os.environ.update(bypassing_proxy())
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                del os.environ[name]
            else:
                os.environ[name] = value


@contextmanager
def _silenced() -> Iterator[None]:
    """These log the addresses that they call."""
    levels = {(each := logging.getLogger(name)): each.level for name in TALKATIVE_LIBRARIES}
    for logger in levels:
        logger.setLevel(logging.CRITICAL + 1)
    try:
        yield
    finally:
        for logger, level in levels.items():
            logger.setLevel(level)
