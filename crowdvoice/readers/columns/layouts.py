"""Public dumps and crowdvoice's own tables: what their column names alone do not say."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from crowdvoice.core.schema import REVIEW_SCHEMA
from crowdvoice.readers.columns.headers import key
from crowdvoice.readers.columns.skytrax import OUT_OF_TEN_SINCE, RECOMMENDED_SINCE
from crowdvoice.readers.drafts import FIRST_REAL_DATE

Draft = dict[str, pa.Array]


@dataclass(frozen=True)
class Layout:
    """A known kind of file.

    Attributes:
        signature: the keys of the columns that give it away.
        columns: from field to column key, where the usual names would mislead; "" for none.
        missing: what the file writes for an empty cell in any column.
        adjust: mends a draft batch in place, and may set its scale.
    """

    name: str | None = None
    signature: str = ""
    columns: Mapping[str, str] = field(default_factory=dict)
    source: str | None = None
    domain: str | None = None
    rating_max: float | None = None
    quoted: bool = True
    missing: str | None = None
    adjust: Callable[[Draft], None] | None = None


def _adjust_skytrax(domain: str, draft: Draft) -> None:
    posted_at = draft["posted_at"]
    dated = pc.if_else(pc.greater_equal(posted_at, FIRST_REAL_DATE), posted_at, None)
    if ten_from := OUT_OF_TEN_SINCE.get(domain):
        # With no date, only a rating above 5 tells its scale.
        above_five = pc.greater(draft["rating"], 5)
        out_of_ten = pc.or_kleene(above_five, pc.greater_equal(dated, ten_from))
        draft["rating_max"] = pc.if_else(out_of_ten, 10.0, 5.0)
    if asked_from := RECOMMENDED_SINCE.get(domain):
        meant = pc.or_kleene(draft["recommended"], pc.greater_equal(dated, asked_from))
        draft["recommended"] = pc.if_else(meant, draft["recommended"], None)
    # A title is "<name> customer review", or for a lounge its place, which `extra` keeps.
    titles = pc.extract_regex(draft["item_name"], "^(?P<name>.+) customer review$")
    from_slug = pc.utf8_title(pc.replace_substring(draft["item_id"], "-", " "))
    draft["item_name"] = pc.coalesce(pc.struct_field(titles, "name"), from_slug)


def _skytrax(domain: str, telling: str) -> Layout:
    slug = "airportname" if domain == "airport" else "airlinename"
    return Layout(
        name=f"Skytrax 2015 {domain}",
        signature=f"{slug} {telling} title authorcountry date content overallrating recommended",
        columns={"item_id": slug, "item_name": "title", "title": "", "url": ""},
        source="skytrax",
        domain=domain,
        rating_max=10,
        missing="NA",
        adjust=partial(_adjust_skytrax, domain),
    )


def _zero_is_unrated(draft: Draft) -> None:
    """Amazon and Goodreads have no rating of 0 stars: the dumps use it for "none"."""
    draft["rating"] = pc.if_else(pc.equal(draft["rating"], 0), None, draft["rating"])


_amazon = partial(Layout, source="amazon", rating_max=5, adjust=_zero_is_unrated)

OWN = Layout(
    name="crowdvoice",
    signature="reviewid source authorid text extra",
    columns={"author": "", **{name: key(name) for name in REVIEW_SCHEMA.names}},
)
LAYOUTS = (
    OWN,
    _skytrax("airline", "cabinstaffrating"),
    _skytrax("airport", "queuingrating"),
    _skytrax("lounge", "loungename"),
    _skytrax("seat", "seatlayout"),
    _amazon("McAuley 2014 or 2018", "reviewerid asin reviewtext"),
    _amazon("McAuley 2023", "parentasin userid text", {"item_id": "parentasin"}),
    _amazon("Amazon TSV", "marketplace productparent starrating reviewbody", quoted=False),
    _amazon(
        "Amazon book ratings",
        "id title profilename reviewscore reviewsummary reviewtext",
        {"item_id": "id", "item_name": "title"},
    ),
    _amazon("Amazon product scrape", "productname locationanddate verifiedpurchase"),
    Layout(
        "Goodreads",
        "userid bookid reviewid rating reviewtext dateadded",
        {"posted_at": "dateadded", "helpful_votes": "nvotes"},
        rating_max=5,
        adjust=_zero_is_unrated,
    ),
)


def find_layout(columns: Iterable[str]) -> Layout:
    """The known layout that has these columns, else one that says nothing."""
    keys = {key(column) for column in columns}
    return next((each for each in LAYOUTS if keys.issuperset(each.signature.split())), Layout())
