"""The Great Expectations suites: one for each batch, and one for the store as a whole."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import great_expectations as gx
import pandas as pd
from great_expectations import expectations as gxe
from great_expectations.data_context.types.base import ProgressBarsConfig

from crowdvoice.config.stages import CheckSettings
from crowdvoice.tasks.validation.drift import LOST_FIELDS, Shift
from crowdvoice.tasks.validation.verdicts import CheckResult

# The share of a new feed's rated rows that should have a text.
FEWEST_TEXTS = 0.1
VERDICT_SPREAD, MOST_OF_ONE_VERDICT = 0.2, 0.9


@dataclass(frozen=True)
class Check:
    """An expectation, and a sentence with a slot for the count that it finds."""

    expectation: Any
    finding: str


def check_batch(
    rows: pd.DataFrame, usual_texts: float | None, settings: CheckSettings
) -> list[CheckResult]:
    """`rows` has, for each review: review_id, text (null if blank), rating_share and copies.

    `usual_texts` is the share of its feeds' earlier rows that had a text.
    """
    texts = int(rows["text"].count())
    if usual_texts is None:
        # An app store's export is mostly stars with no words.
        usual_texts = max(float(rows["rating_share"].isna().mean()), FEWEST_TEXTS)
    least = usual_texts * (1 - settings.max_empty_text)
    checks = {
        "has_rows": Check(gxe.ExpectTableRowCountToBeBetween(min_value=1), "{:,} rows"),
        "ids_present": Check(
            gxe.ExpectColumnValuesToNotBeNull(column="review_id"), "{:,} rows have no id"
        ),
        "text_present": Check(
            gxe.ExpectColumnValuesToNotBeNull(column="text", mostly=least),
            f"{{:,}} of {len(rows):,} rows have no text; the limit is "
            f"{1 - least:.0%} (checks.max_empty_text)",
        ),
        # Passes where there are no ratings, as it should: only the text is required.
        "ratings_on_scale": Check(
            gxe.ExpectColumnValuesToBeBetween(
                column="rating_share", min_value=0, max_value=1, mostly=1 - settings.max_off_scale
            ),
            f"{{:,}} of {rows['rating_share'].count():,} ratings are off their scale; the limit "
            f"is {settings.max_off_scale:.0%} (checks.max_off_scale)",
        ),
        "text_varied": _text_varied(texts, settings),
    }
    # Great Expectations hashes the whole frame for each check, and strings are slow to hash.
    lengths = {name: rows[name].str.len() for name in ("review_id", "text")}
    return _validate(rows[["rating_share", "copies"]].assign(**lengths), checks)


def suspect_copies(rows: pd.DataFrame) -> "pd.Series[int]":
    """For each row, how many have its text; 0 for a few words that many people would write.

    In an outage, most reviews say "Does not work". Their ratings agree, and others say more.
    """
    same = rows.groupby("text")["rating_share"]
    copies = same.transform("size").fillna(0).astype(int)
    is_verdict = rows["is_short"] & (same.transform("std") <= VERDICT_SPREAD)
    return copies.mask(is_verdict & (copies <= MOST_OF_ONE_VERDICT * rows["text"].count()), 0)


def check_fields(loss: Shift, settings: CheckSettings) -> list[CheckResult]:
    expectation = gxe.ExpectColumnMaxToBeBetween(column="loss", max_value=settings.max_field_loss)
    # A source's name may have braces, which are no slots.
    finding = loss.finding.replace("{", "{{").replace("}", "}}")
    checks = {LOST_FIELDS: Check(expectation, f"{finding}; see checks.max_field_loss")}
    return _validate(pd.DataFrame({"loss": [loss.size]}), checks)


def check_store(batches: pd.DataFrame, settings: CheckSettings) -> list[CheckResult]:
    """`batches` has, for each accepted batch: texts, commonest_text and its copies.

    Adding up those copies finds a text that drips in through batches too small to fail.
    """
    copies = batches.groupby("commonest_text", dropna=False)["copies"].transform("sum")
    # A maximum or sum of no rows is no result at all.
    frame = pd.DataFrame({"texts": [0, *batches["texts"]], "copies": [0, *copies]})
    checks = {
        "has_reviews": Check(
            gxe.ExpectColumnSumToBeBetween(column="texts", min_value=1),
            "{:,} reviews with text have passed their checks",
        ),
        "text_varied": _text_varied(int(frame["texts"].sum()), settings),
    }
    return _validate(frame, checks)


def _text_varied(texts: int, settings: CheckSettings) -> Check:
    most = max(settings.min_repeats - 1, settings.max_repeated_text * texts)
    return Check(
        gxe.ExpectColumnMaxToBeBetween(column="copies", max_value=most),
        f"the commonest text makes {{:,}} of {texts:,}; the limit is "
        f"{settings.max_repeated_text:.0%} (checks.max_repeated_text)",
    )


def _validate(frame: pd.DataFrame, checks: dict[str, Check]) -> list[CheckResult]:
    batch = _batch_definition().get_batch({"dataframe": frame})
    results = []
    for name, check in checks.items():
        outcome = batch.validate(check.expectation, result_format="BASIC")
        count = outcome.result.get("observed_value", outcome.result.get("unexpected_count"))
        finding = check.finding.format(int(count or 0))
        results.append(CheckResult(name=name, passed=bool(outcome.success), finding=finding))
    return results


@cache
def _batch_definition() -> Any:
    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    asset = context.data_sources.add_pandas("store").add_dataframe_asset("reviews")
    return asset.add_batch_definition_whole_dataframe("batch")
