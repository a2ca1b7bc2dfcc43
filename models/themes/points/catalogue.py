"""The points and themes of one domain, as a model keeps them."""

from dataclasses import dataclass, field

import numpy as np
from pydantic import BaseModel

from crowdvoice.models.state import Array, State
from crowdvoice.models.themes.meanings.vectors import POINT_WIDTH, SUBJECT_WIDTH
from crowdvoice.models.themes.points.baseline import Baseline
from crowdvoice.models.themes.points.grouping import Centres


class Point(BaseModel):
    """Its `key` is the hash of its first name.

    Attributes:
        former_names: hashed, since a name is a review's words. Settings may still use them.
        theme: its theme's name.
        reviewed_by: the language model that saw it, and may have given it a `generated_name`.
        joins: the key of a point that the language model found to say the same.
        is_hollow: it names no problem, or its name is of the other side. It is not published, but
            keeps its opinions from the others.
    """

    key: str
    name: str
    theme: str
    reviews: int
    former_names: list[str] = []
    reviewed_by: str | None = None
    generated_name: str | None = None
    joins: str | None = None
    is_hollow: bool = False


@dataclass(frozen=True)
class Themes:
    """A theme is known by its name. `reviews` counts those that it had when it was last trained."""

    names: list[str] = field(default_factory=list)
    reviews: list[int] = field(default_factory=list)
    centres: Array = field(default_factory=lambda: np.empty((0, SUBJECT_WIDTH), np.float32))


def _no_centres() -> Centres:
    return Centres.at(np.empty((0, POINT_WIDTH), np.float32), np.empty(0, bool))


@dataclass(frozen=True)
class Catalogue:
    """`found_in` is the number of reviews that its points were last grouped from scratch in."""

    points: list[Point] = field(default_factory=list)
    centres: Centres = field(default_factory=_no_centres)
    themes: Themes = field(default_factory=Themes)
    found_in: int = 0
    baseline: Baseline = field(default_factory=Baseline)

    def state(self) -> State:
        arrays = {
            **vars(self.centres),
            "themes": self.themes.centres,
            "baseline": self.baseline.vectors,
        }
        values = {
            "points": [each.model_dump() for each in self.points],
            "themes": {"names": self.themes.names, "reviews": self.themes.reviews},
            "found_in": self.found_in,
            "baseline": self.baseline.reviews,
        }
        return State(arrays, values)

    @classmethod
    def from_state(cls, state: State) -> "Catalogue":
        arrays, values = state.arrays, state.values
        return cls(
            [Point.model_validate(each) for each in values["points"]],
            Centres.at(arrays["vectors"], arrays["is_praise"], arrays.get("reach", 0)),
            Themes(**values["themes"], centres=arrays["themes"]),
            values["found_in"],
            Baseline(arrays["baseline"], values["baseline"])
            if "baseline" in values
            else Baseline(),
        )
