"""What the user's settings make of a domain's points and themes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from crowdvoice.models.state import Array
from crowdvoice.models.themes.labels import Entry, corrected, theme_id
from crowdvoice.models.themes.meanings.vectors import Meanings
from crowdvoice.models.themes.points.catalogue import Catalogue, Point
from crowdvoice.models.themes.points.gathering import THE_REST
from crowdvoice.models.themes.points.grouping import TWIN_COSINE, Centres
from crowdvoice.models.themes.points.naming import key_of
from crowdvoice.models.themes.settings import ThemeSettings

# Past `count`, a theme joins a larger one from this cosine on, and else the theme for the rest.
FOLD_COSINE = 0.3
# One sentence lies further from its opinions than a centre does, and the user has the last word.
DESCRIBED_REACH = 0.05
# In the name itself, so that no table, page or message can lose it.
GENERATED_MARK = " (generated name)"


@dataclass(frozen=True)
class Layout:
    """A domain's points and themes as they are published.

    Attributes:
        centres: those of the catalogue, then those of the points that the user described.
        subjects: the centres of the catalogue's themes.
        labels: a `point_id`, `point`, `theme_id` and `theme` for each centre, then for each
            subject, then for each seed. Null if hidden, and the first two if it is no point or a
            hollow one.
        seeded: the seeds' rows in `labels`.
        references: all that the settings may call a point or a theme here.
    """

    centres: Centres
    subjects: Array
    labels: pd.DataFrame
    seeded: Array
    references: set[str]

    @classmethod
    def of(
        cls, domain: str, catalogue: Catalogue, described: Meanings, options: ThemeSettings
    ) -> "Layout":
        """`described` are the meanings of `options.described()`."""
        centres, points = _with_described(catalogue, described, options)
        names = list(dict.fromkeys([*catalogue.themes.names, *options.seeds, THE_REST]))
        theme_entries = [Entry(theme_id(domain, name), name) for name in names]
        shown = dict(zip(names, corrected(theme_entries, options), strict=True))
        shown |= {name: shown[home] for name, home in _folded(catalogue, shown, options).items()}

        used = {name: key_of(name) for name in options.references()}
        sides = zip(points, centres.is_praise.tolist(), strict=True)
        entries = [_entry(domain, point, is_praise, used) for point, is_praise in sides]
        homes = {entry.id: shown[x.theme] for entry, x in zip(entries, points, strict=True)}
        heads = [x if x and homes[x.id] else None for x in corrected(entries, options)]
        # The user has the last word, so one that the settings name is published after all.
        hollow = {
            entry.id
            for entry, point in zip(entries, points, strict=True)
            if point.is_hollow and used.keys().isdisjoint(entry.references)
        }
        published = (None if x and x.id in hollow else x for x in heads)
        themes = [x and homes[x.id] for x in heads]
        themes += (shown[name] for name in (*catalogue.themes.names, *options.seeds))
        return cls(
            centres,
            catalogue.themes.centres,
            _table(themes, "theme").join(_table(published, "point")),
            np.arange(len(themes) - len(options.seeds), len(themes)),
            {name for each in (*entries, *theme_entries) for name in each.references},
        )


def _entry(domain: str, point: Point, is_praise: bool, used: dict[str, str]) -> Entry:
    names = [point.name, *(name for name, key in used.items() if key in point.former_names)]
    if point.generated_name:
        names[:0] = point.generated_name + GENERATED_MARK, point.generated_name
    joins = point.joins and f"{domain}/{point.joins}"
    return Entry(f"{domain}/{point.key}", names[0], names[1:], joins, is_praise)


def _with_described(
    catalogue: Catalogue, described: Meanings, options: ThemeSettings
) -> tuple[Centres, list[Point]]:
    """A described point takes over the found ones that say the same."""
    sentences, sides = list(options.described()), np.array([*options.described().values()], bool)
    themes = [*catalogue.themes.names, THE_REST]
    likeness = described.subject @ catalogue.themes.centres.T
    homes = np.column_stack([likeness, np.full(len(sides), FOLD_COSINE)]).argmax(axis=1)
    added = [
        Point(key=key_of(f"added {sentence}"), name=sentence, theme=themes[home], reviews=0)
        for sentence, home in zip(sentences, homes.tolist(), strict=True)
    ]
    found = list(catalogue.points)
    twins = catalogue.centres.cosines(described.point, sides) >= TWIN_COSINE
    for own, at in np.argwhere(twins).tolist():
        found[at] = found[at].model_copy(update={"joins": added[own].key})
    return catalogue.centres + Centres.at(described.point, sides, DESCRIBED_REACH), found + added


def _folded(
    catalogue: Catalogue, shown: dict[str, Entry | None], options: ThemeSettings
) -> dict[str, str]:
    """For each theme past the `count`, the one that takes it in.

    The first to go is the one that would be missed least, being small or like another.
    """
    themes = catalogue.themes
    by_size = sorted(range(len(themes.names)), key=lambda at: -themes.reviews[at])
    own = [
        at for at in by_size if shown[themes.names[at]] and themes.names[at] not in options.seeds
    ]
    if len({shown[themes.names[at]] for at in own}) <= options.count:
        return {}
    kept, sizes = list(own), np.array(themes.reviews)
    while len({shown[themes.names[at]] for at in kept}) >= options.count:
        # Each is compared with the larger ones, which come before it.
        likeness = np.tril(themes.centres[kept] @ themes.centres[kept].T, -1).max(axis=1)
        kept.pop((sizes[kept] * (1 - likeness.clip(min=FOLD_COSINE))).argmin())
    # Themes that the user merged stay together.
    ids = {shown[themes.names[at]] for at in kept}
    kept = [at for at in own if shown[themes.names[at]] in ids]
    homes = [*(themes.names[at] for at in kept), THE_REST]
    return {
        themes.names[at]: homes[
            np.append(themes.centres[kept] @ themes.centres[at], FOLD_COSINE).argmax()
        ]
        for at in own
        if at not in kept
    }


def _table(entries: Iterable[Entry | None], kind: str) -> pd.DataFrame:
    rows: Sequence[tuple[str | None, str | None]] = [
        (each.id, each.name) if each else (None, None) for each in entries
    ]
    return pd.DataFrame(rows, columns=[f"{kind}_id", kind], dtype=str)
