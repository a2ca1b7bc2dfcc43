"""Completes draft rows into reviews: ids, pseudonyms, labels and grades, alike for every source."""

from collections import Counter
from datetime import UTC, datetime

import pyarrow as pa
import pyarrow.compute as pc

from crowdvoice.core.row_hashes import canonical, hash_rows, join_columns, pseudonyms
from crowdvoice.core.schema import DEFAULT_DOMAIN, DRAFT_SCHEMA, REVIEW_SCHEMA, TIMESTAMP, conform
from crowdvoice.readers.authors import is_placeholder
from crowdvoice.readers.rereading import PREFIXES

# Shares of the scale: 4 of 5 or 7 of 10 is praise, 2 of 5 or 4 of 10 a complaint.
POSITIVE_FROM = 0.7
NEGATIVE_UP_TO = 0.4
# Exports write a missing date as time zero, in any time zone.
FIRST_REAL_DATE = datetime(1971, 1, 1, tzinfo=UTC)
# A change to one of these revises a review. Votes and links move all the time, and do not.
CONTENT_COLUMNS = ["words_hash", "rating", "rating_max", "label", "grade"]
MADE_ID = r"(^|:)[0-9a-f]{20}(-\d+)?(@\d+)?$"

# The store weighs an id or item that the source gave differently from one made up here.
COMPLETED_SCHEMA = pa.schema(
    [
        *REVIEW_SCHEMA,
        ("id_given", pa.bool_()),
        ("item_given", pa.bool_()),
        ("is_relayed", pa.bool_()),
        ("words_hash", pa.string()),  # of the title and text
        ("content_hash", pa.string()),
        ("line", pa.int64()),
        ("author", pa.string()),  # the name, which nothing stores
    ]
)


class Completer:
    """Completes the batches of one file or crawl.

    Args:
        name: the file's or spider's name; stands in for a missing source and a missing item.
        salt: the salt for author ids.
        is_for_store: whether the ids that a table of ours has already are hashed with it too.
    """

    def __init__(self, name: str, salt: str, is_for_store: bool = True) -> None:
        self._name = name
        self._salt = salt
        self._is_for_store = is_for_store
        self._now = datetime.now(UTC)
        self._hashes: set[str] = set()
        self._repeats: Counter[str] = Counter()

    @property
    def repeats(self) -> int:
        """How many rows with no id of their own had the item, date and words of an earlier one."""
        return self._repeats.total()

    def complete(self, draft: pa.Table) -> pa.Table:
        """One row of COMPLETED_SCHEMA for each row of any subset of DRAFT_SCHEMA.

        Rows that have an `author_id` column were completed before, and keep what they were given;
        a workspace only adds its salt.
        """
        earlier = draft if "author_id" in draft.column_names else pa.table({})
        former = {x: draft[x] for x in draft.column_names if x.startswith(PREFIXES)}
        draft = conform(draft, DRAFT_SCHEMA)
        domain = pc.fill_null(draft["domain"], DEFAULT_DOMAIN)
        item = pc.coalesce(draft["item_id"], canonical(draft["item_name"]))
        author = canonical(draft["author"])
        words_hash = hash_rows([canonical(draft["title"]), canonical(draft["text"])])
        is_real_date = pc.greater_equal(draft["posted_at"], pa.scalar(FIRST_REAL_DATE, TIMESTAMP))
        posted_at = pc.if_else(is_real_date, draft["posted_at"], None)
        rated_grade = _grade_from_rating(draft["rating"], draft["rating_max"])
        # No author: all else is published, so the id would confirm a guessed name.
        identity = [domain, item, pa.nulls(len(draft), pa.string()), posted_at, words_hash]
        person = pc.if_else(is_placeholder(author), None, author)
        completed = {
            **dict(zip(draft.column_names, draft.columns, strict=True)),
            "review_id": self._review_ids(draft["review_id"], identity),
            "source": pc.fill_null(draft["source"], self._name),
            "domain": domain,
            "item_id": pc.fill_null(item, self._name),
            "author_id": pseudonyms(person, self._salt),
            "label": pc.coalesce(draft["label"], _label(draft["recommended"], rated_grade)),
            "grade": pc.coalesce(draft["grade"], rated_grade),
            "posted_at": posted_at,
            "collected_at": pa.repeat(pa.scalar(self._now, TIMESTAMP), len(draft)),
            "id_given": pc.is_valid(draft["review_id"]),
            "item_given": pc.is_valid(item),
            "is_relayed": pa.repeat("author_id" in earlier.column_names, len(draft)),
            "words_hash": words_hash,
            "author": author,
        }
        for name in {"author_id", "label", "grade"}.intersection(earlier.column_names):
            completed[name] = earlier[name]
        if "author_id" in earlier.column_names:
            is_made = pc.match_substring_regex(completed["review_id"], MADE_ID)
            completed["id_given"] = pc.invert(is_made)
            if self._is_for_store:
                completed["author_id"] = pseudonyms(earlier["author_id"], self._salt)
        if "collected_at" in earlier.column_names:
            completed["collected_at"] = pc.fill_null(earlier["collected_at"], self._now)
        completed["content_hash"] = join_columns([completed[name] for name in CONTENT_COLUMNS])
        table = conform(pa.table(completed), COMPLETED_SCHEMA)
        for name, cells in former.items():
            table = table.append_column(name, cells)
        return table

    def _review_ids(self, given: pa.ChunkedArray, identity: list[pa.ChunkedArray]) -> pa.Array:
        if given.null_count == 0:
            return given
        hashes = pc.if_else(given.is_null(), hash_rows(identity), None)
        distinct = set(hashes.drop_null().to_pylist())
        if len(distinct) == given.null_count and self._hashes.isdisjoint(distinct):
            self._hashes |= distinct
            return pc.coalesce(given, hashes)
        numbered = [hashed and self._numbered(hashed) for hashed in hashes.to_pylist()]
        return pc.coalesce(given, pa.array(numbered, pa.string()))

    def _numbered(self, hashed: str) -> str:
        """Identical rows are interchangeable, so numbering them depends on no row order."""
        if hashed not in self._hashes:
            self._hashes.add(hashed)
            return hashed
        self._repeats[hashed] += 1
        return f"{hashed}-{self._repeats[hashed] + 1}"


def _grade_from_rating(rating: pa.ChunkedArray, rating_max: pa.ChunkedArray) -> pa.ChunkedArray:
    """1, 2 or 3; null where the rating is missing or off its scale."""
    share = pc.divide(rating, rating_max)
    grade = pc.if_else(
        pc.greater_equal(share, POSITIVE_FROM),
        3,
        pc.if_else(pc.less_equal(share, NEGATIVE_UP_TO), 1, 2),
    )
    on_scale = pc.and_(pc.greater_equal(share, 0), pc.less_equal(share, 1))
    return pc.if_else(on_scale, grade, None).cast(pa.int8())


def _label(recommended: pa.ChunkedArray, rated_grade: pa.ChunkedArray) -> pa.ChunkedArray:
    """The recommendation, else a clear rating; null where the two contradict."""
    praised = pc.if_else(pc.equal(rated_grade, 2), None, pc.equal(rated_grade, 3))
    contradict = pc.fill_null(pc.not_equal(recommended, praised), False)
    return pc.if_else(contradict, None, pc.coalesce(recommended, praised)).cast(pa.int8())
