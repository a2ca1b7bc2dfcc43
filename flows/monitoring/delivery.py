"""Sends problems to one Apprise service, in as many messages as its limits call for."""

import re
from collections.abc import Iterator

from apprise import Apprise, NotifyBase, NotifyFormat, NotifyType, OverflowMode

from crowdvoice.core.messages import counted
from crowdvoice.core.workspace import Workspace
from crowdvoice.flows.monitoring.records import Problem

CHARACTERS_A_PROBLEM = 500
# So that a flood cannot hold up the run. The rest waits for the next.
MESSAGES_A_RUN = 30
# For a message's number in its title, and the markup that some services put around that.
TITLE_MARGIN = 40
# A name or a theme must not mention a chat's whole channel, or become its markup.
ACTIVE, INERT = re.compile(r"[<>]|(?<!\w)@"), {"<": "‹", ">": "›", "@": "＠"}


def deliver(
    workspace: Workspace, service: NotifyBase, problems: list[Problem], is_grave: bool
) -> int:
    """How many of the problems, from the first on, the service took."""
    title = f"crowdvoice {workspace.root.name}: {counted(len(problems), 'new problem')}"
    footer = f"See `crowdvoice status -w {workspace.root}`."
    level = NotifyType.FAILURE if is_grave else NotifyType.WARNING
    room = service.body_maxlen - len(title) - TITLE_MARGIN
    messages = list(_pack([*map(_line, problems), footer], room, service.body_max_line_count))
    # For a line that is too long by itself, or that grows as the service's markup is added.
    service.overflow_mode = OverflowMode.SPLIT
    sent = 0
    for number, lines in enumerate(messages[:MESSAGES_A_RUN], 1):
        heading = f"{title} ({number} of {len(messages)})" if len(messages) > 1 else title
        if not Apprise(service).notify("\n".join(lines), heading, level, NotifyFormat.TEXT):
            break
        sent += len(lines)
    return min(sent, len(problems))


def _line(problem: Problem) -> str:
    text = " ".join(problem.text.split())
    if len(text) > CHARACTERS_A_PROBLEM:
        text = text[: CHARACTERS_A_PROBLEM - 1] + "…"
    return ACTIVE.sub(lambda mark: INERT[mark[0]], text)


def _pack(lines: list[str], characters: int, most_lines: int) -> Iterator[list[str]]:
    """Whole lines. `most_lines` is 0 for no limit, and the title may take one of them."""
    message: list[str] = []
    for line in lines:
        is_full = (
            len("\n".join([*message, line])) > characters or 0 < most_lines <= len(message) + 1
        )
        if message and is_full:
            yield message
            message = []
        message.append(line)
    yield message
