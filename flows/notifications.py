"""Tells the owner of each problem once, and a monitor of each good run.

The addresses hold secrets, so they come from the environment and stand in no message.
"""

import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from filelock import FileLock

from crowdvoice.core.files import read_json, write_json
from crowdvoice.core.wording import counted, without_credentials
from crowdvoice.core.workspace import HEARTBEAT_VARIABLE, NOTIFY_VARIABLE, Workspace
from crowdvoice.flows.problems import Problem, find_problems

log = logging.getLogger(__name__)

PROBLEMS_LISTED, CHARACTERS_A_PROBLEM = 15, 500
TIMEOUT_SECONDS, TRIES = 10, 3
# A name or a theme must not mention a chat's whole channel, or become its markup.
ACTIVE, INERT = re.compile(r"[<>]|(?<!\w)@"), {"<": "‹", ">": "›", "@": "＠"}
TALKATIVE_LIBRARIES = ("apprise", "httpcore", "httpx", "requests", "urllib3")


def notify(workspace: Workspace, is_complete: bool = False) -> str | None:
    """Send one message with the problems that are new, and say what came of it.

    Only a run that `is_complete` shows that a problem is over. If it comes back, it is new.
    """
    if not os.environ.get(NOTIFY_VARIABLE):
        return None
    path = workspace.local / "notified.json"
    with FileLock(path.with_suffix(".lock")):
        told = set(read_json(path)["keys"] if path.exists() else [])
        problems = find_problems(workspace)
        new = [problem for problem in problems if problem.key not in told]
        if new and not _send(workspace, new):
            cure = check_addresses() or "The next run tries again."
            return f"Could not notify through {NOTIFY_VARIABLE}. {cure}"
        # A rise that flickers around the threshold within its period is still one rise.
        lasting = {key for key in told if not is_complete or key.startswith("complaint ")}
        with suppress(OSError):
            write_json(path, {"keys": sorted(lasting | {problem.key for problem in problems})})
    return f"Notified of {counted(len(new), 'problem')}." if new else None


def beat() -> str | None:
    """Call the heartbeat's address, and say what came of it."""
    if not (address := os.environ.get(HEARTBEAT_VARIABLE)):
        return None
    import httpx

    for _ in range(TRIES):
        with _silenced(), suppress(httpx.HTTPError, httpx.InvalidURL):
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


def _send(workspace: Workspace, problems: list[Problem]) -> bool:
    """True if any address got it, so that one dead address does not make the others repeat."""
    from apprise import Apprise, NotifyFormat, NotifyType

    lines = [_line(problem) for problem in problems[:PROBLEMS_LISTED]]
    if more := len(problems) - len(lines):
        lines.append(f"And {more:,} more.")
    body = "\n".join([*lines, f"See `crowdvoice status -w {workspace.root}`."])
    title = f"crowdvoice {workspace.root.name}: {counted(len(problems), 'new problem')}"
    is_grave = any(problem.kind not in ("dry", "complaint") for problem in problems)
    level = NotifyType.FAILURE if is_grave else NotifyType.WARNING
    with _silenced():
        sent = [
            bool(Apprise(address).notify(body, title, level, NotifyFormat.TEXT))
            for address in os.environ[NOTIFY_VARIABLE].split()
        ]
    return any(sent)


def _line(problem: Problem) -> str:
    text = " ".join(without_credentials(problem.text).split())
    return ACTIVE.sub(lambda mark: INERT[mark[0]], text[:CHARACTERS_A_PROBLEM])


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
