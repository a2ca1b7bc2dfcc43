"""The themes of a file or a DataFrame."""

from typing import Any

import pandas as pd

from crowdvoice.api.importing import Files
from crowdvoice.api.one_shot import OneShot
from crowdvoice.api.one_shot_files import Training
from crowdvoice.core.parquet import to_frame
from crowdvoice.core.workspace import PathLike
from crowdvoice.models.nlp.spans import with_texts
from crowdvoice.report.analysed import count_analysed, why_not_analysed


def themes(
    reviews: Files,
    *,
    count: int | None = None,
    method: str | None = None,
    train: Training | None = None,
    workspace: PathLike | None = None,
    encoder: PathLike | None = None,
    seed: int = 0,
    with_text: bool = False,
    **reading: Any,
) -> pd.DataFrame:
    """A row for each mention: a span of a review's `field`, its theme and its sentiment.

    The result's `attrs` give the number of reviews `analysed` in each domain, which is the base
    for a share, and the number `not_analysed` for each reason.

    Args:
        reviews: a DataFrame, or whatever else `read` takes.
        count: the most themes in a domain; 30 by default.
        method: "nouns" for the baseline. By default, our best.
        train: further reviews to find the themes in. They count for the domains that they name.
        workspace: use this workspace's champion, with the names, merges and seeds of its settings.
        encoder: "auto", "best", "fast", "word2vec" (no download), or a transformer's folder.
        seed: seeds all training.
        with_text: add each span's `text`.
        **reading: the keyword arguments of `read`.
    """
    options = {} if count is None else {"count": count}
    shot = OneShot("themes", options, method, train, workspace, seed, encoder)
    answer = shot.answer(reviews, reading)
    mentions, reviews = to_frame(answer.table), answer.reviews
    is_unscored = ~reviews["domain"].isin([*answer.model.domains, *mentions["domain"].unique()])
    mentions.attrs |= count_analysed(
        reviews, len(answer.rows), why_not_analysed(reviews["language"], is_unscored.to_numpy())
    )
    return with_texts(mentions, reviews) if with_text else mentions
