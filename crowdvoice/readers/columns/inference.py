"""Finds the columns that no whole name gives away, by their names' words and by their values."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from statistics import median

from crowdvoice.readers.columns.dates import parse_date
from crowdvoice.readers.columns.headers import candidates, key
from crowdvoice.readers.columns.meanings import Meaning, is_unnamed, meanings_of, says, says_only
from crowdvoice.readers.columns.profiles import MOST, Profile, Profiles, is_verdict
from crowdvoice.readers.spool import Spool

# Fewer rows than this show nothing by their values alone.
LEAST_ROWS = 4
# At most this share of an item's names stand in one row alone.
MOST_LONE_NAMES = 0.35
# Unlike a count, a rating often has the top value.
LEAST_TOP_SHARE = 0.1
NOT_THE_REVIEWS = Meaning.REPLY | Meaning.DERIVED | Meaning.DETAIL
# An Android package, or an ASIN.
ITEM_CODE = re.compile(r"(?:com|org|net|io|[a-z]{2})(?:\.[a-z_]\w*){2,}|B0[0-9A-Z]{8}")


@dataclass(frozen=True)
class Inference:
    """`taken` goes from field to column, and grows as fields are settled."""

    spool: Spool
    profiles: Profiles
    taken: Mapping[str, str]
    is_personal: Callable[[str], bool]

    def overruled(self, free: list[str]) -> dict[str, str]:
        """The fields whose column has another field's name."""
        found = {}
        for column in candidates("rating", free)[:1]:
            if key(column) == "score" and self._are_votes(column):
                found["helpful_votes"] = column
        for column in candidates("title", free)[:1]:
            if key(column) == "title" and self._is_the_items_title(column, free):
                found["item_name"] = column
        ids = [*candidates("item_id", free), *self._item_ids(free)]
        for column in candidates("author", free)[:1] if ids and self._repeats(ids[0]) else ():
            if key(column) == "name" and self.profiles[ids[0]].purity(self.profiles[column]) == 1:
                found.setdefault("item_name", column)
        return found

    def named(self, field: str, free: list[str]) -> list[str]:
        """Those with the field's whole name. An empty one comes last, and so does a mean rating."""
        columns = candidates(field, free)
        if len(columns) < 2:
            return columns
        has_whole_marks = field == "rating" and any(map(self._is_on_a_scale, columns))

        def is_doubtful(column: str) -> bool:
            profile = self.profiles[column]
            is_a_mean = has_whole_marks and any(2 * x % 1 for x in profile.numbers)
            return not profile.values or is_a_mean

        return sorted(columns, key=is_doubtful)

    def columns_for(self, field: str, free: list[str]) -> list[str]:
        """The likeliest first."""
        finders: dict[str, Callable[[list[str]], Iterable[str]]] = {
            "title": self._titles,
            "rating": self._ratings,
            "label": self._labels,
            "recommended": self._recommendations,
            "posted_at": self._dates,
            "review_id": lambda own: (
                x for x in own if says_only(x, Meaning.ID) and "id" in key(x)
            ),
            "item_id": self._item_ids,
            "item_name": self._item_names,
            "author": self._authors,
            "verified": lambda own: (
                x for x in own if says(x, Meaning.VERIFIED) and self.profiles[x].are_flags
            ),
            "helpful_votes": self._votes,
        }
        found = finders[field](free) if field in finders else ()
        return [column for column in found if self.profiles[column].values]

    def lookalikes(self, free: list[str]) -> dict[str, list[str]]:
        """By field, the columns that look as if they could give it."""
        about_it = Meaning.RATING | Meaning.SCORE | Meaning.RECOMMENDS
        labelled = [
            x for x in free if any(says(y, about_it) for y in (x, *self.spool.labels.get(x, [])))
        ]
        found = {
            "posted_at": list(filter(self._is_date, free)),
            "rating": [
                x
                for x in free
                if self._is_on_a_scale(x)
                or (x in labelled and self.profiles[x].numbers and not says(x, Meaning.COUNT))
            ],
            "item_name": [x for x in free if self._may_be_items(x)],
        }
        return {field: columns for field, columns in found.items() if columns}

    def _titles(self, free: list[str]) -> Iterable[str]:
        return (x for x in free if says_only(x, Meaning.TITLE) and self.profiles[x].has_words)

    def _ratings(self, free: list[str]) -> list[str]:
        wanted, figures = (
            Meaning.RATING | Meaning.SCORE,
            [x for x in free if self.profiles[x].numbers],
        )
        own = [x for x in figures if not self._is_the_items(x) and not self._are_votes(x)]
        # "Score1" is one of several, and marks that stop at 3 are on no scale that we know.
        own = [x for x in own if not re.search(r"[a-z]\d$", x) or is_unnamed(x)]
        own = [x for x in own if max(self.profiles[x].numbers) > 3 or self.spool.rows < 30]
        if plain := [x for x in own if says_only(x, wanted, Meaning.PERSON | Meaning.ITEM)]:
            return sorted(plain, key=lambda x: (says(x, Meaning.ITEM), not says(x, Meaning.RATING)))
        # Of several, each is the rating of one aspect.
        scaled = list(filter(self._is_on_a_scale, own))
        is_plain = len(scaled) == 1 and not self.spool.labels and len(meanings_of(scaled[0])) <= 2
        return scaled if is_plain and not says(scaled[0], Meaning.SCORE | Meaning.ID) else []

    def _labels(self, free: list[str]) -> Iterable[str]:
        wanted = Meaning.RATING | Meaning.SCORE | Meaning.REVIEW
        for column in free:
            is_named = says_only(column, wanted, Meaning.PERSON)
            if (is_named or is_unnamed(column)) and self.profiles[column].share(is_verdict) >= MOST:
                yield column

    def _recommendations(self, free: list[str]) -> Iterable[str]:
        for column in free:
            profile = self.profiles[column]
            is_spelled_out = profile.share(lambda value: "recommended" in value.lower()) >= MOST
            if (says(column, Meaning.RECOMMENDS) or is_spelled_out) and profile.are_flags:
                yield column

    def _dates(self, free: list[str]) -> list[str]:
        dates = [x for x in free if not self._is_another_date(x) and self._is_date(x)]
        own = Meaning.POSTED | Meaning.REVIEW
        named = [
            x for x in dates if says_only(x, own | Meaning.DATE | Meaning.CHANGED, Meaning.DETAIL)
        ]
        if named:
            return sorted(named, key=lambda x: (says(x, Meaning.CHANGED), not says(x, own)))
        # A day that all rows share is that of the export.
        varied = [x for x in dates if len(set(self.profiles[x].values)) > 1]
        return varied if len(varied) == 1 else []

    def _item_ids(self, free: list[str]) -> Iterable[str]:
        # With a name already, an id would make other items than earlier imports did.
        for column in () if self.taken.get("item_name") else free:
            is_named = says_only(column, Meaning.ITEM, Meaning.ID) and says(column, Meaning.ID)
            is_coded = self.profiles[column].share(ITEM_CODE.fullmatch) >= MOST
            if is_named or (is_coded and not says(column, NOT_THE_REVIEWS)):
                yield column

    def _item_names(self, free: list[str]) -> list[str]:
        beside = Meaning.NAME | Meaning.TITLE
        names = [x for x in free if says_only(x, Meaning.ITEM, beside) and self._are_names(x)]
        if self.taken.get("author"):
            names += (x for x in free if says_only(x, Meaning.NAME) and self._repeats(x))
        names += (x for x in free if self._is_talked_of(x) and not self.is_personal(x))
        ids = self.taken.get("item_id")
        return [x for x in names if not ids or self.profiles[ids].purity(self.profiles[x]) > MOST]

    def _authors(self, free: list[str]) -> list[str]:
        named = [x for x in free if says_only(x, Meaning.PERSON, Meaning.NAME | Meaning.ID)]
        own = [
            x for x in named if not says(x, Meaning.REVIEW) or says(x, Meaning.NAME | Meaning.ID)
        ]
        people = [x for x in own if not self.profiles[x].are_flags and x not in self.spool.lists]
        return sorted(people, key=lambda column: not says(column, Meaning.ID))

    def _votes(self, free: list[str]) -> Iterable[str]:
        named = (column for column in free if says_only(column, Meaning.VOTES, Meaning.COUNT))
        return (column for column in named if self.profiles[column].numbers)

    def _is_date(self, column: str) -> bool:
        profile = self.profiles[column]
        if says(column, Meaning.DATE | Meaning.POSTED | Meaning.CHANGED):
            days = (parse_date(value, True) or parse_date(value, False) for value in profile.values)
            is_recent = sum(bool(day and day.year >= 1995) for day in days) >= MOST * len(
                profile.values
            )
            is_counted = bool(profile.values) and is_recent and profile.length <= 20
            return profile.are_dates or is_counted
        # A version such as 2.1.15 reads as a date too.
        return profile.are_dates and profile.share(re.compile(r"\d{4}|[/-]").search) >= MOST

    def _is_another_date(self, column: str) -> bool:
        """Of a reply, a stay or a purchase. "Millis since epoch" has a word of those too."""
        is_other = says(column, NOT_THE_REVIEWS | Meaning.PERSON | Meaning.ITEM)
        return (is_other and "sinceepoch" not in key(column)) or says(column, Meaning.REPLY)

    def _is_on_a_scale(self, column: str) -> bool:
        """From 1 to 5 or to 10, in steps of a half at least, and often at the top."""
        numbers = self.profiles[column].numbers
        unfit = NOT_THE_REVIEWS | Meaning.COUNT | Meaning.VOTES | Meaning.DATE
        if len(numbers) <= LEAST_ROWS or says(column, unfit) or any(2 * x % 1 for x in numbers):
            return False
        counts, top = Counter(numbers), max(numbers)
        is_numbering = numbers == sorted(counts)
        is_full = (top == 5 and min(numbers) >= 1) or (
            top == 10 and 0 <= min(numbers) < median(numbers)
        )
        return (
            is_full
            and not is_numbering
            and len(counts) > 1
            and counts[top] >= LEAST_TOP_SHARE * len(numbers)
        )

    def _are_votes(self, column: str) -> bool:
        """A score on a forum, or one with a long tail or below zero."""
        numbers = self.profiles[column].numbers
        if not numbers or says(column, Meaning.RATING) or any(x % 1 for x in numbers):
            return False
        is_on_a_forum = any(
            says(x, Meaning.FORUM) and key(x) != "permalink"
            for x in self.spool.columns
            if not says(x, Meaning.DATE)
        )
        has_a_tail = max(numbers) > max(10, 5 * median(numbers)) and sum(
            x > 10 for x in numbers
        ) >= 0.03 * len(numbers)
        return (
            is_on_a_forum
            or has_a_tail
            or min(numbers) < -1
            or "createdutc" in map(key, self.spool.columns)
        )

    def _is_the_items(self, column: str) -> bool:
        """Whether its value follows from the item, as a mean rating does."""
        item = self.taken.get("item_id") or self.taken.get("item_name")
        return bool(
            item and self._repeats(item) and self.profiles[item].purity(self.profiles[column]) == 1
        )

    def _is_the_items_title(self, column: str, free: list[str]) -> bool:
        """Stock titles such as "Five Stars" repeat too, but they go with the rating."""
        profile = self.profiles[column]
        if (
            self.taken.get("item_name")
            or candidates("item_name", free)
            or not self._repeats(column)
        ):
            return False
        # Where the text is missing, the title is the review. Every title may be "Great" or "Bad".
        is_one_word = all(x.isalpha() and x.lower() != x.upper() for x in profile.values) or (
            len(set(profile.values)) == 1 and " " not in profile.example
        )
        if self.profiles[self.taken["text"]].filled < MOST or profile.length < 3 or is_one_word:
            return False
        if ids := candidates("item_id", free):
            return self._repeats(ids[0]) and self.profiles[ids[0]].purity(profile) == 1
        whole = Profile(["all"] * len(profile.cells))
        verdicts = [x for field in ("rating", "label") for x in candidates(field, free)]
        gains = (
            profile.purity(self.profiles[x]) - whole.purity(self.profiles[x]) for x in verdicts
        )
        goes_with_it = (
            any(profile.purity(self.profiles[x]) > 0.9 for x in verdicts) and max(gains) > 0.05
        )
        return not goes_with_it and not any(says_only(x, Meaning.ITEM, Meaning.NAME) for x in free)

    def _are_names(self, column: str) -> bool:
        profile = self.profiles[column]
        return profile.has_words and not (
            profile.is_prose
            and profile.variety > MOST
            and profile.length > 40
            and len(profile.values) > 10
        )

    def _repeats(self, column: str) -> bool:
        profile = self.profiles[column]
        is_full = len(profile.values) >= LEAST_ROWS and profile.filled >= 0.9
        return is_full and profile.variety <= MOST_LONE_NAMES and not profile.are_flags

    def _may_be_items(self, column: str) -> bool:
        is_named = says_only(
            column, Meaning.ITEM | Meaning.PLACE, Meaning.NAME | Meaning.ID | Meaning.TITLE
        )
        return (is_named and self.profiles[column].has_words) or self._is_talked_of(
            column, least_words=1
        )

    def _is_talked_of(self, column: str, least_words: int = 3) -> bool:
        """Whether it has a few repeated names, whose words their own reviews use and others do not.

        A cabin or a country is talked of too, but has a short name.
        """
        is_unknown = all(each & (Meaning.OTHER | Meaning.NAME) for each in meanings_of(column))
        if not (is_unknown and self._repeats(column) and self.profiles[column].has_words):
            return False
        names, texts = self.profiles[column].cells, self.profiles[self.taken["text"]].cells
        words = {
            name: set(re.findall(r"[a-z]{4,}|[^\W\d_a-z]{2,}", name.lower())) for name in set(names)
        }
        shared = Counter(word for own in words.values() for word in own)
        telling = {name: [x for x in own if shared[x] == 1] for name, own in words.items()}
        if len(words) < 2 or median(len(name.split()) for name in words) < least_words:
            return False

        def mentions(shift: int) -> int:
            pairs = zip(names[shift:] + names[:shift], texts, strict=True)
            return sum(any(word in text.lower() for word in telling[name]) for name, text in pairs)

        return mentions(0) >= max(0.1 * len(names), 3 * mentions(len(names) // 2 + 1), 2)
