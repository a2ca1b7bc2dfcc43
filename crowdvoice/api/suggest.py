"""Drafts of comments for the items of a file or a DataFrame."""

from dataclasses import replace
from typing import Any

import pandas as pd

from crowdvoice.api.importing import Files, read_item_list
from crowdvoice.api.one_shot import OneShot
from crowdvoice.api.one_shot_files import FileReader, Training
from crowdvoice.core.errors import UserError
from crowdvoice.core.parquet import to_frame
from crowdvoice.core.preparation import prepare_reviews
from crowdvoice.core.schema import DEFAULT_DOMAIN, ITEM_KEY
from crowdvoice.core.workspace import PathLike
from crowdvoice.readers.item_details import details_in, merged_items


def suggest(
    reviews: Files | None = None,
    *,
    items: Files | None = None,
    grade: int | None = None,
    count: int | None = None,
    method: str | None = None,
    train: Training | None = None,
    workspace: PathLike | None = None,
    seed: int = 0,
    device: str = "auto",
    **reading: Any,
) -> pd.DataFrame:
    """`count` rows for each item: domain, item_id, grade, comment, and generated, always true.

    Args:
        reviews: a DataFrame, or whatever else `read` takes. A row with no text lists its item.
        items: a list of items, with their singer, song and grade. They need have no comments.
        grade: draft for this grade, 1 to 3. By default, each item's own.
        count: drafts for each item; 3 by default.
        method: "paper" for GradeGAN, or a rival. By default, our best.
        train: further comments to learn from. Their items get no drafts.
        workspace: use this workspace's champion, and its settings unless they are given.
        seed: seeds all training and drawing.
        device: "cpu", "cuda", or "auto" for a GPU if there is one.
        **reading: the keyword arguments of `read`.
    """
    if reviews is None and items is None:
        raise UserError("Nothing to draft for. Give a FILE of comments, or a list with --items.")
    options = {name: x for name, x in (("grade", grade), ("count", count)) if x is not None}
    shot = OneShot("suggest", options, method, train, workspace, seed, device)
    given = pd.DataFrame() if reviews is None else reviews
    rows, training = FileReader(reading, train).read(given, blind=False)
    comments = prepare_reviews(rows)
    listed = _listed(rows[~rows["review_id"].isin(comments["review_id"])], items, reading)
    if comments.empty and listed.empty:
        raise UserError("There is no item to draft for. Give a FILE with rows, or --items.")
    listed = _in_only_domain(listed, comments)
    request = replace(shot.request, items=listed)
    domains = {*comments["domain"], *listed["domain"]}
    if len(domains) == 1:
        # Whatever domain they name, these are the comments that the user wants drafts to follow.
        training = training.assign(domain=domains.pop())
    model, request = shot.model(training, comments, request)
    return to_frame(model.predict(comments, request))


def _listed(textless: pd.DataFrame, items: Files | None, reading: dict[str, Any]) -> pd.DataFrame:
    cells = textless[[*ITEM_KEY, "grade", "extra"]].astype(object)
    rows = cells.where(cells.notna(), None).to_dict("records")
    described: list[Any] = [row | details_in(row["extra"]) for row in rows]
    if items is not None:
        described += read_item_list(
            items, reading.get("domain"), reading.get("encoding")
        ).to_pylist()
    return to_frame(merged_items(described))


def _in_only_domain(items: pd.DataFrame, comments: pd.DataFrame) -> pd.DataFrame:
    """A list that names no domain is of the comments' own, if they have just one."""
    if comments["domain"].nunique() != 1:
        return items
    named = items.assign(domain=items["domain"].replace(DEFAULT_DOMAIN, comments["domain"].iloc[0]))
    return named.drop_duplicates(ITEM_KEY, keep="last")
