"""The themes of each domain or item, each with a complaint and a praise to quote."""

import pandas as pd

from crowdvoice.report.insights import Insights, Record, grouped, records
from crowdvoice.trends.counts import count_themes

# A quote of about this many bytes says something, and fits in a table, in either language.
QUOTE_BYTES = 60
SENTENCE_START = r"[A-Z][a-z ]|[一-鿿]"
SENTENCE_END = r"[.!。！]$"


def rank_quotes(insights: Insights) -> pd.DataFrame:
    """The mentions with their `text`, the clearest and most credible first."""
    mentions = insights.mentions
    fields = {name: insights.reviews[name].fillna("").tolist() for name in ("title", "text")}
    spans = mentions[["field", "row", "start", "end"]].itertuples(index=False)
    texts = pd.Series(
        [fields[field][row][start:end] for field, row, start, end in spans], dtype=str
    )
    has_name = [
        name[:5] in text.lower() for name, text in zip(mentions["theme"], texts, strict=True)
    ]
    themes_in_span = mentions.groupby(["row", "field", "start"])["theme_id"].transform("size")
    merit = (
        20 * (mentions["p_positive"].astype(float) - 0.5).abs()
        + 0.5 * (mentions["credibility"].fillna(0) + texts.str.contains(SENTENCE_END) + has_name)
        + texts.str.match(SENTENCE_START)
        - (texts.map(lambda text: len(text.encode())).astype(float) / QUOTE_BYTES - 1).abs()
        - (themes_in_span > 1)
    )
    languages = insights.reviews["language"].to_numpy()[mentions["row"]]
    quotes = mentions.assign(text=texts, language=languages, merit=merit)
    return quotes.sort_values("merit", ascending=False, kind="stable")


def describe_themes(
    insights: Insights, quotes: pd.DataFrame, scope: str
) -> dict[str, list[Record]]:
    """By "domain" or by "item": its themes, those with the most complaints first."""
    key = [scope, "theme_id", "sentiment"]
    best = {
        tuple(each[name] for name in key): each for each in records(quotes.drop_duplicates(key))
    }
    counts = count_themes(insights.taken, insights.reviews, [scope])
    order = ["negative", "reviews", "theme_id"]
    themes = grouped(counts.sort_values(order, ascending=[False, False, True]), scope)
    for name, own in themes.items():
        for theme in own:
            for side in ("negative", "positive"):
                theme[f"{side}_quote"] = best.get((name, theme["theme_id"], side))
    return themes
