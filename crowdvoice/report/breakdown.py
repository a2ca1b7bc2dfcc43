"""The reviews of each domain or item, counted by split and over time."""

from collections.abc import Collection
from dataclasses import dataclass

from crowdvoice.report.insights import Insights
from crowdvoice.report.rendering import Record
from crowdvoice.report.sections.groups import Groups
from crowdvoice.report.sections.timeline import Timelines

Lists = dict[str, list[Record]]


@dataclass(frozen=True)
class Breakdown:
    """It reads no text, so a second thread makes it while the quotes are chosen.

    Attributes:
        tables: by column, the groups of each domain or item.
        places: by column, the groups that make each point. Only domains have those.
    """

    tables: dict[str, Lists]
    places: dict[str, Lists]
    timelines: Timelines

    @classmethod
    def of(cls, insights: Insights, scope: str, shown: Collection[str]) -> "Breakdown":
        is_domain = scope == "domain"
        columns = [*["item"] * is_domain, *insights.splits]
        groups = {column: Groups(insights, scope, shown, column) for column in columns}
        return cls(
            {column: each.tables() for column, each in groups.items()},
            {column: each.by_point() for column, each in groups.items() if is_domain},
            Timelines(insights, scope, shown),
        )
