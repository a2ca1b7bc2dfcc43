"""Where a capability's table goes: to a file whole, or to the terminal as people read it."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from crowdvoice.cli.common import console, print_table

if TYPE_CHECKING:
    import pandas as pd

SHOWN_ROWS, SHOWN_AN_ITEM, SHOWN_POINTS, SHOWN_CHARACTERS = 50, 10, 15, 200


def check_output(out: Path | None, *inputs: list[Path] | list[str] | None) -> None:
    from crowdvoice.core.output import check_output_path

    if out is not None:
        check_output_path(
            out, [Path(path).expanduser() for paths in inputs for path in paths or []]
        )


def deliver(capability: str, table: "pd.DataFrame", out: Path | None) -> None:
    from crowdvoice.core.output import write_output
    from crowdvoice.core.parquet import to_table
    from crowdvoice.models.catalogue import CAPABILITIES

    if out is None:
        VIEWS[capability](table)
    else:
        write_output(to_table(table, CAPABILITIES[capability].schema), out)
        console.print(f"Wrote {out} (rows: {len(table):,})")


def show_coverage(table: "pd.DataFrame") -> None:
    """Says how many reviews a result covers, and why it leaves out the others."""
    from crowdvoice.core.messages import counted
    from crowdvoice.report.analysed import describe_reasons

    analysed, left_out = sum(table.attrs["analysed"].values()), table.attrs["not_analysed"]
    summary = f"Analysed {analysed:,} of {counted(analysed + sum(left_out.values()), 'review')}."
    console.print(f"{summary} Left out: {describe_reasons(left_out)}." if left_out else summary)


def _show(rows: "pd.DataFrame", *columns: str) -> None:
    print_table(rows[list(columns)], show_lines=True)


def _show_first(table: "pd.DataFrame", *columns: str) -> None:
    first = table[:SHOWN_ROWS].round(2).fillna({"sentiment": "not analysed", "headline": ""})
    _show(first.assign(text=_openings(first["text"])), *columns, "text")
    if len(first) < len(table):
        console.print(f"The first {SHOWN_ROWS}. --out writes all {len(table):,} rows.")


def _show_opinions(opinions: "pd.DataFrame") -> None:
    rows = opinions.assign(
        target=opinions["target"].fillna(""),
        request=opinions["is_request"].map({True: "yes", False: ""}),
    )
    _show_first(rows, "review_id", "sentiment", "target", "request")


def _show_ranks(ranked: "pd.DataFrame") -> None:
    best = ranked[ranked["rank"] <= SHOWN_AN_ITEM].sort_values(["domain", "item_id", "rank"])
    readable = best.assign(
        credibility=best["credibility"].map("{:.2f}".format).mask(best["is_noise"], "noise"),
        text=_openings(best["text"]),
    )
    _show(readable, "item_id", "rank", "credibility", "text")
    if len(best) < len(ranked):
        console.print(f"Each item's top {SHOWN_AN_ITEM}. --out writes all {len(ranked):,} rows.")


def _show_drafts(drafts: "pd.DataFrame") -> None:
    marked = drafts.rename(columns={"comment": "generated comment"})
    _show(marked, "domain", "item_id", "grade", "generated comment")


def _show_themes(mentions: "pd.DataFrame") -> None:
    if mentions["point_id"].notna().any():
        _show_points(mentions)
    elif not mentions.empty:
        _show_themes_alone(mentions)


def _show_points(mentions: "pd.DataFrame") -> None:
    best = mentions.sort_values("quotability", ascending=False, kind="stable")
    points = best.groupby(["domain", "sentiment", "point_id"], as_index=False).agg(
        point=("point", "first"),
        theme=("theme", "first"),
        reviews=("review_id", "nunique"),
        example=("text", "first"),
    )
    ordered = points.sort_values(["domain", "sentiment", "reviews"], ascending=[True, True, False])
    shown = ordered.groupby(["domain", "sentiment"]).head(SHOWN_POINTS)
    shown = shown.assign(
        analysed=shown["domain"].map(mentions.attrs["analysed"]),
        example=_openings(shown["example"]),
    )
    _show(shown, "domain", "sentiment", "point", "theme", "reviews", "analysed", "example")
    if len(shown) < len(points):
        console.print(f"The largest of {len(points):,} points. --out writes every mention.")


def _show_themes_alone(mentions: "pd.DataFrame") -> None:
    rows = mentions.sort_values("p_positive").assign(
        complainer=mentions["review_id"].where(mentions["sentiment"] == "negative"),
        example=_openings(mentions["text"]),
    )
    summary = rows.groupby(["domain", "theme_id", "theme"], as_index=False).agg(
        reviews=("review_id", "nunique"),
        negative=("complainer", "nunique"),
        example=("example", lambda examples: examples.iloc[len(examples) // 4]),
    )
    ordered = summary.sort_values(["domain", "reviews"], ascending=[True, False])
    based = ordered.assign(analysed=ordered["domain"].map(mentions.attrs["analysed"]))
    _show(based, "domain", "theme", "reviews", "negative", "analysed", "example")


def _openings(texts: "pd.Series[str]") -> "pd.Series[str]":
    cut = texts.str[:SHOWN_CHARACTERS]
    return cut.where(cut == texts, cut + "…")


VIEWS: dict[str, Callable[["pd.DataFrame"], None]] = {
    "opinions": _show_opinions,
    "digest": lambda table: _show(table, "domain", "item_id", "digest"),
    "rank": _show_ranks,
    "sentiment": lambda table: _show_first(table, "sentiment", "p_positive"),
    "headline": lambda table: _show_first(table, "headline", "sentiment"),
    "suggest": _show_drafts,
    "themes": _show_themes,
}
