"""The ids and names of themes and points, and how the user's settings rename, merge and hide."""

import logging
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace

from crowdvoice.models.themes.settings import ThemeSettings

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Entry:
    """A theme or a point. It `joins` the entry with that id, unless the settings merge it.

    Entries merge only if they have the same `side`.
    """

    id: str
    name: str
    former_names: Sequence[str] = field(default=(), compare=False)
    joins: str | None = None
    side: bool = False

    @property
    def references(self) -> tuple[str, ...]:
        return self.id, self.name, *self.former_names


def theme_id(domain: str, key: str) -> str:
    return f"{domain}/{'-'.join(key.split())}"


def corrected(entries: Sequence[Entry], options: ThemeSettings) -> list[Entry | None]:
    """For each, the entry that it is published as, or None if it is hidden."""
    # "check in" and "check-in" have one id, which must not be published under two names.
    firsts = {each.id: each for each in reversed(entries)}
    entries = [firsts[each.id] for each in entries]

    def own_name(entry: Entry) -> str:
        return next((options.names[x] for x in entry.references if x in options.names), entry.name)

    def is_among(entry: Entry, references: Collection[str | None]) -> bool:
        return any(each in references for each in (*entry.references, own_name(entry)))

    def serving(entry: Entry) -> Entry:
        """Follows a chain of merges, which may be a circle."""
        met = [entry]
        while True:
            targets = [name for name, each in options.merge.items() if is_among(met[-1], each)]
            if not (wanted := targets or list(filter(None, [met[-1].joins]))):
                return met[-1]
            fitting = (x for x in entries if x.side == entry.side and is_among(x, wanted))
            if (target := next(fitting, None)) is None:
                return met[-1]
            if target in met:
                return min(met[met.index(target) :], key=entries.index)
            met.append(target)

    def published(entry: Entry) -> Entry | None:
        head = serving(entry)
        is_hidden = is_among(entry, options.hide) or is_among(head, options.hide)
        return None if is_hidden else replace(head, name=own_name(head))

    return list(map(published, entries))


def warn_of_unknown(known: Iterable[str], options: ThemeSettings) -> None:
    """No error, since a theme or a point may come or go with the data."""
    if unknown := sorted(options.references() - {*known, *options.names.values()}):
        log.warning(
            "The settings name themes or points that were not found: %s", ", ".join(unknown)
        )
