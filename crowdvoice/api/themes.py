"""The themes of a file or a DataFrame."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from crowdvoice.api.importing import Files
from crowdvoice.api.one_shot import OneShot
from crowdvoice.api.one_shot_files import Training
from crowdvoice.config.params import CapabilityChoices, parse_choices, read_yaml
from crowdvoice.core.errors import UserError
from crowdvoice.core.parquet import to_frame
from crowdvoice.core.workspace import PathLike
from crowdvoice.models.catalogue import CAPABILITIES
from crowdvoice.models.nlp.spans import with_texts
from crowdvoice.report.analysed import count_analysed, why_not_analysed

ThemeCorrections = PathLike | Mapping[str, Any]


def themes(
    reviews: Files,
    *,
    count: int | None = None,
    themes: ThemeCorrections | None = None,
    method: str | None = None,
    train: Training | None = None,
    workspace: PathLike | None = None,
    encoder: PathLike | None = None,
    seed: int = 0,
    device: str = "auto",
    with_text: bool = False,
    **reading: Any,
) -> pd.DataFrame:
    """A row for each mention: a span of a review's `field`, its point, theme and sentiment.

    The result's `attrs` give the number of reviews `analysed` in each domain, which is the base
    for a share, and the number `not_analysed` for each reason.

    Args:
        reviews: a DataFrame, or whatever else `read` takes.
        count: the most themes in a domain; 30 by default.
        themes: what the `themes` section of params.yaml holds, as a mapping or a YAML file.
        method: "subjects" or "nouns", which find no points. By default, our best.
        train: further reviews to find the themes in. They count for the domains that they name.
        workspace: use this workspace's champion, with the names, merges and seeds of its settings.
        encoder: "auto", "best", "fast", "word2vec" (no download), or a transformer's folder.
        seed: seeds all training.
        device: "cpu", "cuda", or "auto" for a GPU if there is one.
        with_text: add each span's `text`.
        **reading: the keyword arguments of `read`.
    """
    choices = theme_choices(themes)
    options = choices.options.model_dump(exclude_unset=True)
    options |= {} if count is None else {"count": count}
    if workspace is None:
        method = method or choices.chosen_method(CAPABILITIES["themes"])
    own = choices.methods.get(method or "")
    shot = OneShot("themes", options, method, train, workspace, seed, device, encoder, own)
    answer = shot.answer(reviews, reading)
    mentions, reviews = to_frame(answer.table), answer.reviews
    is_unscored = ~reviews["domain"].isin([*answer.model.domains, *mentions["domain"].unique()])
    facts = answer.model.method.facts()
    reasons = why_not_analysed(reviews["language"], is_unscored.to_numpy(), facts)
    mentions.attrs |= count_analysed(reviews, len(answer.rows), reasons)
    return with_texts(mentions, reviews) if with_text else mentions


def theme_choices(given: ThemeCorrections | None) -> CapabilityChoices:
    """A file may also hold the section under its heading, as params.yaml does."""
    if given is None or isinstance(given, Mapping):
        return parse_choices(CAPABILITIES["themes"], dict(given or {}))
    if not (path := Path(given).expanduser()).is_file():
        raise UserError(f"There is no file {path}. Name a YAML file with the themes' settings.")
    content = read_yaml(path)
    try:
        return parse_choices(CAPABILITIES["themes"], content.get("themes", content) or {})
    except UserError as error:
        raise UserError(f"{path}: {error}") from None
