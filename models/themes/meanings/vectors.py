"""The parts of an opinion's encoding."""

from dataclasses import dataclass

from scipy.special import expit

from crowdvoice.models.encoders.word_vectors import unit
from crowdvoice.models.state import Array

POINT_WIDTH, SUBJECT_WIDTH = 160, 48
WIDTH = POINT_WIDTH + SUBJECT_WIDTH + 2
POINT, SUBJECT, LOGITS = slice(POINT_WIDTH), slice(POINT_WIDTH, WIDTH - 2), slice(WIDTH - 2, WIDTH)


@dataclass(frozen=True)
class Meanings:
    """A row for each text.

    Attributes:
        point: unit vectors, close for "it died after a week" and "won't turn on".
        subject: unit vectors, close for "the battery is great" and "the battery is awful".
        p_concrete: that it makes a point, and is no bare verdict or fragment.
        p_statement: that it could be its point's name as it stands.
    """

    point: Array
    subject: Array
    p_concrete: Array
    p_statement: Array

    @classmethod
    def of(cls, encodings: Array) -> "Meanings":
        rows = encodings.reshape(-1, WIDTH)
        return cls(unit(rows[:, POINT]), unit(rows[:, SUBJECT]), *expit(rows[:, LOGITS]).T)

    def __getitem__(self, rows: Array) -> "Meanings":
        return Meanings(*(each[rows] for each in vars(self).values()))
