"""Which comments are related to a work, and what they let us assume of one that says little."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from crowdvoice.core.language import has_han
from crowdvoice.core.text import normalise
from crowdvoice.models.suggest.works import GRADES, Comment, Origin, Work, commonest


class Tiers(NamedTuple):
    """Places among the origins, all of the work's language and grade, the most related first."""

    singer_or_song: list[int]
    item: list[int]
    domain: list[int]


class Relatives:
    def __init__(self, origins: Sequence[Origin]) -> None:
        self._places: dict[tuple[str, str, int], list[int]] = defaultdict(list)
        for at, origin in enumerate(origins):
            for tie in (*kinships(origin), _item_tie(origin), domain_tie(origin.domain)):
                self._places[tie, origin.language, origin.grade].append(at)

    def of(self, work: Origin) -> Tiers:
        def tied_by(tie: str) -> list[int]:
            return self._places.get((tie, work.language, work.grade), [])

        own = tied_by(_item_tie(work))
        kin = {at for tie in kinships(work) for at in tied_by(tie)}
        return Tiers(sorted(kin.difference(own)), own, tied_by(domain_tie(work.domain)))


def in_turns(origins: Sequence[Origin], most: int) -> list[int]:
    """Places of the first of each work and grade in turn, so that a rare grade is kept whole."""
    seen: Counter[Origin] = Counter()
    turns = []
    for origin in origins:
        turns.append(seen[origin])
        seen[origin] += 1
    return sorted(sorted(range(len(origins)), key=turns.__getitem__)[:most])


def kinships(work: Origin | Work) -> Iterator[str]:
    for kind, name in (("song", work.song), ("singer", work.singer)):
        if name:
            yield f"{kind} {normalise(name)}"


def _item_tie(work: Origin) -> str:
    return f"item {work.domain}\x1f{work.item_id}"


def domain_tie(domain: str) -> str:
    return f"domain {domain}"


@dataclass(frozen=True)
class WorkDefaults:
    """The usual domain, language and grade of the comments on each song, singer and domain."""

    usual: dict[str, tuple[str, str, int]]

    @classmethod
    def of(cls, comments: Sequence[Comment]) -> "WorkDefaults":
        tied: dict[str, list[Origin]] = defaultdict(list)
        for origin, *_ in comments:
            for tie in (*kinships(origin), domain_tie(origin.domain)):
                tied[tie].append(origin)
        return cls({tie: _usual(origins) for tie, origins in sorted(tied.items())})

    def place(self, work: Work, grade: int | None) -> Origin:
        """A work of an unknown domain joins that of its song or singer, or else the only one."""
        known = [self.usual[tie] for tie in kinships(work) if tie in self.usual]
        home = (
            self.usual.get(domain_tie(work.domain))
            or next(iter(known), None)
            or self._only_domain()
        )
        names = f"{work.song} {work.singer} {work.item_id}"
        domain, language, usual_grade = home or (work.domain, "zh" if has_han(names) else "en", 0)
        language = work.language() or (known[0][1] if known else language)
        grade = (
            grade or work.grade or commonest(work.comment_grades()) or usual_grade or max(GRADES)
        )
        return work.origin(language, grade)._replace(domain=domain)

    def _only_domain(self) -> tuple[str, str, int] | None:
        return self.usual[domain_tie(*self._domains)] if len(self._domains) == 1 else None

    @cached_property
    def _domains(self) -> set[str]:
        return {domain for domain, *_ in self.usual.values()}


def _usual(origins: list[Origin]) -> tuple[str, str, int]:
    return (
        commonest(each.domain for each in origins) or "",
        commonest(each.language for each in origins) or "",
        commonest(each.grade for each in origins) or 0,
    )
