"""What a feed's reviews are like, in sums that can be added up over batches."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import BaseModel

from crowdvoice.core.ids import are_among
from crowdvoice.core.language import detect_languages

# Not the author: a batch whose reviews are all signed "Amazon Customer" has none.
WATCHED_FIELDS = ["item_id", "title", "rating", "posted_at", "verified"]
PROFILED_COLUMNS = [*WATCHED_FIELDS, "source", "domain", "text", "rating_max", "item_name"]
# These bound the work and the record for each run of rows that is read.
MAX_FEEDS, MAX_ITEMS, LEAST_ITEM_SHARE, LANGUAGE_SAMPLE = 50, 100, 0.05, 100
# An item with this many rows in a batch is judged alone too.
ITEM_ROWS = 15
OTHER_FEEDS, OTHER_ITEMS = "(others)", ""
LONGEST_NAME = 60
LANGUAGE_PREFIX = "in "

Feed = tuple[str, str]
# Of rows, texts, log_length, rated and rating_share, of each watched field, and of each language.
Sums = dict[str, float]


class Profile(BaseModel):
    """The rows of one feed: a spider, an inbox or a series of files, within one domain."""

    source: str
    domain: str
    items: dict[str, Sums]
    names: dict[str, str] = {}

    @property
    def feed(self) -> Feed:
        return self.source, self.domain

    @property
    def rows(self) -> int:
        return round(sum(each["rows"] for each in self.items.values()))

    def of_item(self, item: str) -> "Profile":
        return self.model_copy(
            update={"items": {item: self.items[item]} if item in self.items else {}}
        )

    def name_of(self, item: str) -> str:
        return f"{self.names[item][:LONGEST_NAME]} [{item}]" if item in self.names else item


def added(sums: Iterable[Sums]) -> Sums:
    total: Sums = defaultdict(float)
    for each in sums:
        for name, value in each.items():
            total[name] += value
    return total


def combined(profiles: list[Profile]) -> Profile:
    items: dict[str, list[Sums]] = defaultdict(list)
    for profile in profiles:
        for item, sums in profile.items.items():
            items[item].append(sums)
    totals = {item: dict(added(each)) for item, each in items.items()}
    names = {item: name for profile in profiles for item, name in profile.names.items()}
    return profiles[0].model_copy(update={"items": totals, "names": names})


def by_feed(profiles: Iterable[Profile]) -> list[Profile]:
    feeds: dict[Feed, list[Profile]] = defaultdict(list)
    for profile in profiles:
        feeds[profile.feed].append(profile)
    return [combined(feeds[feed]) for feed in sorted(feeds)]


def profile_rows(batch: pa.Table) -> Iterator[Profile]:
    # An item that only names the file says nothing, and changes with each file.
    file = pc.replace_substring_regex(batch["source"], "^.*/", "")
    item = pc.if_else(pc.equal(batch["item_id"], file), None, batch["item_id"])
    rows = batch.drop_columns("item_id").append_column("item_id", item).to_pandas()
    rows["source"] = rows["source"].map(
        {name: _feed_name(name) for name in rows["source"].unique()}
    )
    commonest = rows.value_counts(["source", "domain"]).index[:MAX_FEEDS]
    is_rare = ~pd.MultiIndex.from_frame(rows[["source", "domain"]]).isin(commonest)
    rows.loc[is_rare, ["source", "domain"]] = OTHER_FEEDS
    for (source, domain), own in rows.groupby(["source", "domain"]):
        items = _item_sums(own)
        named = own.loc[are_among(own["item_id"], list(items)), ["item_id", "item_name"]].dropna()
        names = {item: name for item, name in named.itertuples(index=False) if item != name}
        yield Profile(source=source, domain=domain, items=items, names=names)


def _feed_name(source: str) -> str:
    """An inbox's files are one feed, and so are files whose names differ only in their digits."""
    is_inbox = "/" in source and "://" not in source
    return source.partition("/")[0] if is_inbox else re.sub(r"\d+", "#", source)


def _item_sums(rows: pd.DataFrame) -> dict[str, Sums]:
    texts = rows["text"].str.strip().replace("", None).fillna(rows["title"]).dropna()
    sample = texts.sample(min(len(texts), LANGUAGE_SAMPLE), random_state=0)
    found = pd.Series(detect_languages(sample.tolist()), sample.index, str)
    languages = pd.get_dummies(found, dtype=float).add_prefix(LANGUAGE_PREFIX)
    shares = (rows["rating"] / rows["rating_max"]).where(lambda share: share.between(0, 1))
    lengths = texts.str.len().astype(float).pipe(np.log)
    values = rows[WATCHED_FIELDS].notna().assign(rows=1, rated=shares.notna(), rating_share=shares)
    values = values.assign(texts=pd.Series(1, texts.index), log_length=lengths)
    values = values.join(languages * len(texts) / max(len(sample), 1))
    sizes = rows["item_id"].value_counts()
    least = min(LEAST_ITEM_SHARE * len(rows), ITEM_ROWS)
    is_listed = are_among(rows["item_id"], sizes.index[sizes >= least][:MAX_ITEMS])
    sums = (
        values.astype(float).groupby(rows["item_id"].where(is_listed, OTHER_ITEMS)).sum().round(2)
    )
    return {
        str(item): {str(name): value for name, value in own.items() if value}
        for item, own in sums.to_dict("index").items()
    }
