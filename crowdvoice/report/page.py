"""The report: one HTML page, made from the published tables, that loads nothing else."""

from base64 import b64encode
from hashlib import sha256
from importlib.resources import files
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from crowdvoice.core.files import read_parquet, to_frame, write_text
from crowdvoice.core.language import SUPPORTED_LANGUAGES
from crowdvoice.core.schema import ITEM_KEY
from crowdvoice.report.credible import add_credible_reviews
from crowdvoice.report.items import item_cards, summarise_items
from crowdvoice.report.polarity import describe_polarity

COUNTED_COLUMNS = ["language", "rating", "rating_max", "label", "posted_at", "duplicate_of"]


def write_report(
    path: Path,
    insights: Path,
    standings: dict[str, dict[str, Any]],
    checks: dict[str, Any],
    rejected: dict[str, int],
) -> None:
    rows = to_frame(read_parquet(insights / "reviews.parquet", [*ITEM_KEY, *COUNTED_COLUMNS]))
    reviews = rows[rows["duplicate_of"].isna()]
    items = summarise_items(to_frame(read_parquet(insights / "items.parquet")), reviews)
    cards = item_cards(items, insights)
    add_credible_reviews(cards, insights)
    sizes = items.groupby("domain").agg(reviews=("reviews", "sum"), item_count=("reviews", "size"))
    domains = [
        {"name": name, **size, "cards": [card for card in cards if card["domain"] == name]}
        for name, size in sizes.nlargest(len(sizes), "reviews").to_dict("index").items()
    ]
    dates = reviews["posted_at"].dropna()
    languages = reviews["language"].value_counts().sort_index()
    script = files("crowdvoice.report").joinpath("templates/filter.js").read_text("utf-8")
    page = _environment().get_template("report.html")
    html = page.render(
        reviews=len(reviews),
        duplicates=len(rows) - len(reviews),
        item_count=len(items),
        period=(dates.min(), dates.max()) if len(dates) else None,
        unsupported=languages.drop(list(SUPPORTED_LANGUAGES), errors="ignore").to_dict(),
        domains=[domain for domain in domains if domain["cards"]],
        domain_count=len(domains),
        polarity=describe_polarity(insights),
        standings=standings,
        checks=checks,
        rejected=rejected,
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )
    write_text(path, html)


def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("crowdvoice.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["counted"] = _counted
    environment.filters["number"] = "{:,}".format
    return environment


def _counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
