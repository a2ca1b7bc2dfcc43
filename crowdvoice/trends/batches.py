"""A store's reviews a batch at a time, and what is counted in each batch and then added up."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from operator import itemgetter

import pandas as pd

from crowdvoice.core.tallies import add_up, concatenated
from crowdvoice.trends.counts import POINT_KEY, THEME_KEY, count_themes, stances

# Some reviews and what goes with them, by name. `taken` and `made` are their `stances`.
Batch = Mapping[str, pd.DataFrame]
Part = Callable[[Batch], pd.DataFrame]
Step = Callable[[pd.DataFrame], pd.DataFrame]

taken: Part = itemgetter("taken")
made: Part = itemgetter("made")


def complaints(batch: Batch) -> pd.DataFrame:
    points = made(batch)
    return points[points["negative"]]


def stances_in(mentions: pd.DataFrame) -> dict[str, pd.DataFrame]:
    return {"taken": stances(mentions), "made": stances(mentions, POINT_KEY)}


@dataclass(frozen=True)
class Batches:
    """There is at least one. `reviews` gives a batch's reviews, anew each time that it is read."""

    batches: Sequence[Batch]
    reviews: Part

    @classmethod
    def of(cls, reviews: pd.DataFrame, mentions: pd.DataFrame) -> "Batches":
        """All in one."""
        return cls([stances_in(mentions)], lambda _: reviews)

    def __iter__(self) -> Iterator[pd.DataFrame]:
        return map(self.reviews, self.batches)

    def beside(self, part: Part) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
        return zip(self, map(part, self.batches), strict=True)

    def changed(self, step: Step) -> "Batches":
        """The step sees one batch at a time, so it must treat each review by itself."""
        return replace(self, reviews=lambda batch: step(self.reviews(batch)))

    def among(self, column: str, values: Iterable[object]) -> "Batches":
        wanted = list(values)
        return self.changed(lambda rows: rows[rows[column].isin(wanted)])

    def only(self, column: str, value: object) -> "Batches":
        """One batch or more must have the value."""
        pairs = zip(self.batches, self, strict=True)
        return self._within(
            [x for x, rows in pairs if (rows[column] == value).any()], column, value
        )

    def by_domain(self) -> dict[str, "Batches"]:
        found = defaultdict(list)
        for batch, rows in zip(self.batches, self, strict=True):
            for domain in rows["domain"].unique():
                found[domain].append(batch)
        return {domain: self._within(found[domain], "domain", domain) for domain in sorted(found)}

    def totals(self, by: list[str], **figures: tuple[str, str]) -> pd.DataFrame:
        """Each figure is a column with its size, count, sum, min or max."""
        extremes = {name: how for name, (_, how) in figures.items() if how in ("min", "max")}
        return add_up((x.groupby(by, as_index=False).agg(**figures) for x in self), by, extremes)

    def sizes(self, by: str) -> "pd.Series[int]":
        return self.totals([by], reviews=("review_id", "size")).set_index(by)["reviews"]

    def count(self, part: Part, by: list[str], key: list[str] = THEME_KEY) -> pd.DataFrame:
        """What `count_themes` gives for all the reviews, with `part` as their stances."""
        counts, sizes = [], []
        for reviews, own in self.beside(part):
            counts.append(count_themes(own, reviews, by, key))
            if len(self.batches) == 1:
                return counts[0]
            del counts[-1]["out_of"]
            sizes.append(reviews.groupby(by, as_index=False, dropna=False).size())
        out_of = add_up(sizes, by).rename(columns={"size": "out_of"})
        return add_up(counts, [*by, *key]).merge(out_of, how="left")

    def chosen(self, choose: Step) -> pd.DataFrame:
        """For a step that picks a few, and picks the same among each batch's picks as among all."""
        return choose(concatenated(map(choose, self)).sort_index())

    def _within(self, batches: Sequence[Batch], column: str, value: object) -> "Batches":
        return replace(self, batches=batches).changed(lambda rows: rows[rows[column] == value])
