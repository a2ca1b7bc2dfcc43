"""What the Health page and the banners say about how the tables came to be."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from crowdvoice.core.files import to_table
from crowdvoice.core.output import write_output
from crowdvoice.report.accounts import LISTED_SCHEMA, Accounts
from crowdvoice.report.groups import summarise
from crowdvoice.report.records import records
from crowdvoice.store.imports import ImportRecord

MAX_FILES = 50


@dataclass(frozen=True)
class Health:
    """With no workspace there are no standings and no checks.

    `lossy` are the imports that lost more than their limit allows.
    """

    accounts: Accounts
    lossy: list[ImportRecord]
    standings: dict[str, dict[str, Any]] = field(default_factory=dict)
    checks: dict[str, Any] | None = None

    def for_every_page(self) -> dict[str, Any]:
        return {"standings": self.standings, "checks": self.checks, "lossy": self.lossy}

    def for_its_page(self) -> dict[str, Any]:
        insights = self.accounts.insights
        sources = summarise(insights.reviews, ["source", "domain"])
        is_foreign = insights.reviews["why_not_analysed"] == "unsupported_language"
        languages = insights.reviews.loc[is_foreign, "language"].value_counts()
        return {
            "totals": self.accounts.totals(),
            "files": self.accounts.files(MAX_FILES),
            "file_count": len(self.accounts.records),
            "sources": records(sources.sort_values("reviews", ascending=False, kind="stable")),
            "other_languages": languages[languages > 0].to_dict(),
            "capabilities": insights.manifest["capabilities"],
        }

    def write_left_out(self, path: Path) -> None:
        write_output(to_table(self.accounts.left_out, LISTED_SCHEMA), path)
