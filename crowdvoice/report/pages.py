"""Gathers the sections into what the overview, an item's page and a point's page show."""

from collections.abc import Iterator
from functools import cached_property

import pandas as pd

from crowdvoice.core.hashing import hash_values
from crowdvoice.core.streams import beside
from crowdvoice.report.analysed import REASONS
from crowdvoice.report.breakdown import Breakdown
from crowdvoice.report.insights import Insights
from crowdvoice.report.rendering import Record, grouped, records
from crowdvoice.report.sections import digests
from crowdvoice.report.sections.changes import describe_changes, describe_comparisons
from crowdvoice.report.sections.groups import summarise
from crowdvoice.report.sections.points import KINDS, PointLists
from crowdvoice.report.sections.related import made_together
from crowdvoice.report.sections.sentiment import describe_sentiment, sharpest_disagreements
from crowdvoice.report.sections.suggestions import describe_drafts
from crowdvoice.report.sections.themes import ThemeLists
from crowdvoice.report.sections.timeline import Timeline
from crowdvoice.report.texts import fetch_texts

# These keep the report quick to write and to open. The browser and the tables hold everything.
MAX_DOMAINS, MAX_ITEMS_A_DOMAIN, MAX_ITEMS, MAX_POINTS = 50, 200, 1000, 3000
CHARTED_PROBLEMS, COMPARED_PROBLEMS = 4, 5
SCOPES = ("domain", "item")


class Pages:
    """A domain and an item are each a *group*, with the same sections."""

    def __init__(self, insights: Insights) -> None:
        self.insights, self.items = insights, _shown_items(insights.items)
        self._figures = {"domain": _domains(insights), "item": _with_figures(insights, self.items)}
        self._shown = {scope: self._figures[scope][scope].tolist() for scope in SCOPES}
        with beside() as start, beside() as aside:
            breakdowns = {x: start(Breakdown.of, insights, x, self._shown[x]) for x in SCOPES}
            lists = {x: PointLists.of(insights, x, self._shown[x]) for x in SCOPES}
            changes = aside(describe_changes, insights)
            themes = {x: ThemeLists.of(insights, self._shown[x], lists[x]) for x in SCOPES}
            spans = digests.digest_spans(insights, self.items)
            sharpest = sharpest_disagreements(insights)
            best = digests.best_reviews(insights, self.items)
            few = digests.few_reviews(insights, self.items)
            candidates = [lists[x].candidates for x in SCOPES]
            candidates += (themes[x].candidates for x in SCOPES)
            texts = fetch_texts(insights, spans, sharpest, best, few, *candidates)
            self._changes = changes.result()
            self._comparisons = describe_comparisons(insights, self.items)
            self.points = {
                scope: each.describe(texts, self._changes) for scope, each in lists.items()
            }
            self._themes = {x: each.describe(texts, self.points[x]) for x, each in themes.items()}
            self._digests = digests.digest_sentences(spans, texts)
            self._polarity = describe_sentiment(insights, sharpest.merge(texts))
            self._best = digests.by_item_and_side(best.merge(texts))
            self._few = grouped(few.merge(texts), "item")
            self._drafts, self._waiting = describe_drafts(insights, self.items)
        self._breakdowns: dict[str, Breakdown] = {x: y.result() for x, y in breakdowns.items()}

    @cached_property
    def point_pages(self) -> dict[str, str]:
        """By point, the name of its page: a hash, never a user's text. The commonest get one."""
        points = self.insights.points
        ids = points[points["domain"].isin(self._shown["domain"])].nlargest(MAX_POINTS, "reviews")
        return {each: hash_values(each)[:12] for each in ids["point_id"]}

    def overview(self) -> Record:
        by_item = self._breakdowns["domain"].tables["item"]
        compared = {row["value"]: row for rows in by_item.values() for row in rows}
        counts = self.insights.items["domain"].value_counts()
        cards = [x | {"compared": compared.get(x["item"])} for x in self._groups["item"]]
        domains = [
            group
            | {
                "item_count": int(counts[group["domain"]]),
                "polarity": self._polarity.get(group["domain"]),
                "cards": [card for card in cards if card["domain"] == group["domain"]],
            }
            for group in self._groups["domain"]
        ]
        return {"domains": domains, **self._waiting}

    def each_item(self) -> Iterator[tuple[str, Record]]:
        for item in self._groups["item"]:
            key = item["item"]
            chosen = {"best": self._best.get(key, {}), "few": self._few.get(key, [])}
            yield key, {"item": item, "drafts": self._drafts.get(key, []), **chosen}

    def each_point(self) -> Iterator[tuple[str, Record]]:
        together = made_together(self.insights)
        places = self._breakdowns["domain"].places
        for domain in self._groups["domain"]:
            every = {x["point_id"]: x for kind in KINDS for x in domain["points"].get(kind, [])}
            for key in every.keys() & self.point_pages.keys():
                page = {
                    "domain": domain,
                    "point": every[key],
                    "series": self._series(domain["timeline"], "domain", domain, [every[key]]),
                    "places": {name: own[key] for name, own in places.items() if key in own},
                    "together": [x | every[x["other"]] for x in together.get(key, [])],
                    "siblings": [
                        other
                        for other in every.values()
                        if other["theme_id"] == every[key]["theme_id"] and other is not every[key]
                    ],
                    "subject": _subject(every[key]),
                    "moves": [x for x in domain["changes"] if x["point_id"] == key],
                }
                yield self.point_pages[key], page

    @cached_property
    def _groups(self) -> dict[str, list[Record]]:
        groups = {scope: records(self._figures[scope]) for scope in SCOPES}
        for scope, own in groups.items():
            tables = {name: self._breakdowns[scope].tables[name] for name in self.insights.splits}
            for group in own:
                name = group[scope]
                points = self.points[scope].get(name, {})
                group |= {
                    "filters": {scope: name},
                    "points": points,
                    "themes": self._themes[scope].get(name, []),
                    "splits": {
                        x: each[name] for x, each in tables.items() if len(each.get(name, [])) > 1
                    },
                    "changes": [change for change in self._changes if change[scope] == name],
                    "comparison": self._comparisons.get((scope, name)),
                    "digest": self._digests.get(name, []) if scope == "item" else [],
                }
                self._add_course(scope, group)
        return groups

    def _add_course(self, scope: str, group: Record) -> None:
        """Its chief problems, and their course over time."""
        complaints = group["points"].get("complaints", [])
        themes = [each for each in group["themes"] if each["negative"]]
        problems = complaints if self.insights.has_points else themes
        timelines = self._breakdowns[scope].timelines
        timeline = timelines.of(group[scope])
        group |= {
            "chief": [_subject(each) for each in problems[:COMPARED_PROBLEMS]],
            "timeline": timeline,
            "series": self._series(timeline, scope, group, problems[:CHARTED_PROBLEMS]),
        }
        comparison = group["comparison"]
        is_tested = comparison and comparison.is_tested and comparison.has_enough_reviews
        for point in (*complaints, *group["points"].get("requests", [])):
            point["is_steady"] = is_tested and not point["change"]
            course = timelines.course(group[scope], point["point_id"])
            point["spark"] = timeline and point["quotes"] and timeline.spark(course)

    def _series(
        self, timeline: Timeline | None, scope: str, group: Record, charted: list[Record]
    ) -> Record | None:
        if timeline is None:
            return None
        timelines = self._breakdowns[scope].timelines
        lines = [
            each | timeline.line(timelines.course(group[scope], each["subject"]))
            for each in map(_subject, charted)
        ]
        return timeline.series | {"filters": group["filters"], "lines": lines}


def _subject(row: Record) -> Record:
    """A point, or the complaints about a theme, with the filters that find its reviews."""
    if "point_id" in row:
        return {
            "subject": row["point_id"],
            "name": row["point"],
            "filters": {"point": row["point_id"]},
        }
    filters = {"theme": row["theme_id"], "sentiment": "negative"}
    return {"subject": row["theme_id"], "name": row["theme"], "filters": filters}


def _shown_items(items: pd.DataFrame) -> pd.DataFrame:
    """The largest. The domains take turns, so each has its largest."""
    turn = items.groupby("domain").cumcount()
    chosen = turn[turn < MAX_ITEMS_A_DOMAIN].sort_values(kind="stable").index[:MAX_ITEMS]
    return items.loc[chosen.sort_values()]


def _domains(insights: Insights) -> pd.DataFrame:
    return summarise(insights.reviews, ["domain"]).nlargest(MAX_DOMAINS, "reviews")


def _with_figures(insights: Insights, items: pd.DataFrame) -> pd.DataFrame:
    figures = summarise(insights.reviews.among("item", items["item"]), ["item"]).drop(
        columns="reviews"
    )
    counts = dict.fromkeys(["analysed", *REASONS], int)
    return items.merge(figures, how="left").fillna(dict.fromkeys(counts, 0)).astype(counts)
