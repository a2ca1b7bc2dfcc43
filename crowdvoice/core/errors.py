"""Errors whose message is written for the user. The command line prints them with no traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class CrowdvoiceError(Exception):
    """A failure that its message explains in full."""


class UserError(CrowdvoiceError, ValueError):
    """A mistake in a file, flag or setting. The message names the cause and the cure."""


class RunFailedError(CrowdvoiceError):
    """A run ended with a failed source, stage or capability."""


class TransientError(CrowdvoiceError):
    """A fault that may pass by itself, so the flow tries again."""


def suggest(wrong: str, choices: Iterable[str]) -> str:
    """The cure for a mistyped name: the nearest choice if one is near, and all the choices."""
    names = list(choices)
    nearest = get_close_matches(wrong, names, n=1)
    guess = f"Did you mean {nearest[0]!r}? " if nearest else ""
    return f"{guess}Choose from: {', '.join(names)}."
