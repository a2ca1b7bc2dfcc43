"""Carries a release's changes to dvc.yaml into a copy that its owner may have edited."""

from collections.abc import Hashable
from typing import Any

ABSENT = object()


def merge(base: Any, theirs: Any, release: Any) -> Any:
    """What changed from `base` to `release` is applied to `theirs`, in place, with its comments.

    Where both changed one value, theirs stays. With `base` ABSENT, nothing of theirs is removed.
    """
    if release == base or (theirs is ABSENT and base is not ABSENT):
        return theirs
    if isinstance(theirs, dict) and isinstance(release, dict):
        return _merge_entries(base if isinstance(base, dict) else {}, theirs, release)
    if isinstance(theirs, list) and isinstance(release, list):
        keyed = (
            _by_name(each if isinstance(each, list) else []) for each in (base, theirs, release)
        )
        theirs[:] = _merge_entries(*keyed).values()
        return theirs
    return release if theirs is ABSENT or theirs == base else theirs


def _merge_entries(base: dict[Any, Any], theirs: dict[Any, Any], release: dict[Any, Any]) -> Any:
    for key in {**release, **base}:
        value = merge(*(each.get(key, ABSENT) for each in (base, theirs, release)))
        if value is ABSENT:
            theirs.pop(key, None)
        else:
            theirs[key] = value
    return theirs


def _by_name(entries: list[Any]) -> dict[Hashable, Any]:
    """DVC's lists hold a name, or a name with its options."""
    return {next(iter(each), None) if isinstance(each, dict) else each: each for each in entries}
