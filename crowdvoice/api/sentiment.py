"""The polarity of each review in a file or a DataFrame."""

import logging
from typing import Any

import pandas as pd

from crowdvoice.api.importing import Files
from crowdvoice.api.one_shot import Answer, OneShot
from crowdvoice.api.one_shot_files import Training
from crowdvoice.core.workspace import PathLike

log = logging.getLogger(__name__)

LOGGED_DOMAINS = 10


def sentiment(
    reviews: Files,
    *,
    method: str | None = None,
    train: Training | None = None,
    workspace: PathLike | None = None,
    encoder: PathLike | None = None,
    seed: int = 0,
    device: str = "auto",
    with_text: bool = False,
    **reading: Any,
) -> pd.DataFrame:
    """A row for each input row, in order: review_id, p_positive, sentiment.

    A row with no text or no opinion has nulls. The result's `attrs` name the `method`, and give
    the `source_weights` of each domain, the number of reviews `analysed` in each, and the number
    `not_analysed` for each reason.

    Args:
        reviews: a DataFrame, or whatever else `read` takes. Its ratings and labels are not read.
        method: "paper" for ensemble consistency, or a rival. By default, our best.
        train: rated or labelled reviews, of any domains.
        workspace: use this workspace's champion.
        encoder: "auto", "best", "fast", "word2vec" (no download), or a transformer's folder.
        seed: seeds all training.
        device: "cpu", "cuda", or "auto" for a GPU if there is one.
        with_text: add each review's `text`.
        **reading: the keyword arguments of `read`.
    """
    shot = OneShot("sentiment", {}, method, train, workspace, seed, device, encoder)
    answer = shot.answer(reviews, reading)
    result = answer.by_input_row(with_text, "no_opinion")
    result.attrs["source_weights"] = _log_method(answer)
    return result


def _log_method(answer: Answer) -> dict[str, dict[str, float]]:
    """Says how the answer was made, and returns the weights of FILE's domains."""
    facts, domains = answer.model.method.facts(), set(answer.rows["domain"])
    encoders = ", ".join(facts.get("encoders", []))
    log.info(
        "Method: %s%s", answer.model.method_name, f", reading with {encoders}" * bool(encoders)
    )
    weights = {name: each for name, each in facts["source_weights"].items() if name in domains}
    for domain, sources in list(weights.items())[:LOGGED_DOMAINS]:
        listed = ", ".join(f"{source!r} {weight:.0%}" for source, weight in sources.items())
        log.info("Sources for %r: %s", domain, listed)
    return weights
