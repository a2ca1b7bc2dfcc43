"""The digest capability: its output, its methods, its measure and its promises."""

from collections.abc import Iterator
from statistics import fmean
from typing import ClassVar

import pandas as pd
import pyarrow as pa

from crowdvoice.core.schema import ITEM_KEY
from crowdvoice.core.text import count_words
from crowdvoice.models.digest.base import join_sentences
from crowdvoice.models.digest.references import COMPARED_CHARACTERS, withhold
from crowdvoice.models.digest.settings import DigestSettings
from crowdvoice.models.interface import Capability, Measurement, Predictor
from crowdvoice.models.nlp.rouge import mean_rouge

SPAN = pa.struct([("review_id", pa.string()), ("start", pa.int32()), ("end", pa.int32())])

# They have about as many sentences as a method compares, or more.
MOST_REVIEWS = 1000

# Only TP-CCI's own experiment measures these.
RIVALS = {
    "summarunner": "crowdvoice.models.digest.baselines.summarunner:SummaRunner",
    "sosml": "crowdvoice.models.digest.baselines.mms_sosml:Sosml",
    "mms": "crowdvoice.models.digest.baselines.mms_sosml:MmsText",
    "dqn": "crowdvoice.models.digest.baselines.dqn:DqnRnn",
    "asrl": "crowdvoice.models.digest.baselines.asrl_reaper:Asrl",
    "reaper": "crowdvoice.models.digest.baselines.asrl_reaper:Reaper",
}


class Digest(Capability):
    name = "digest"
    unit = "item"
    columns = (*ITEM_KEY, "review_id", "text", "language", "posted_at", "text_hash", "sentences")
    schema = pa.schema(
        [
            ("domain", pa.string()),
            ("item_id", pa.string()),
            ("digest", pa.string()),
            ("sentences", pa.list_(SPAN)),
        ]
    )
    Settings = DigestSettings
    methods: ClassVar = {
        "balanced": "crowdvoice.models.digest.balanced.method:Balanced",
        "lexrank": "crowdvoice.models.digest.baselines.lexrank:LexRank",
        "centroid": "crowdvoice.models.digest.baselines.simple:Centroid",
        "paper": "crowdvoice.models.digest.paper.method:TpCci",
        "greedy": "crowdvoice.models.digest.baselines.simple:Greedy",
        **RIVALS,
        "lead": "crowdvoice.models.digest.baselines.simple:Lead",
        "random": "crowdvoice.models.digest.baselines.simple:RandomPicker",
    }
    needs = ("opinions", "themes")
    baseline = "lead"
    measure_name = "mean of ROUGE-1, -2 and -L against withheld reviews of the same item"

    def measure(self, predict: Predictor, held_out: pd.DataFrame) -> Measurement:
        """How well a digest of some of an item's reviews foretells what the others say."""
        shown, references = withhold(held_out)
        digests = predict(shown).set_index(ITEM_KEY)["digest"].to_dict()
        candidates = [digests.get(key, "")[:COMPARED_CHARACTERS] for key in references]
        figures = mean_rouge(candidates, list(references.values()))
        return Measurement(fmean(figures.values()), figures, len(references))

    def most_reviews(self, options: DigestSettings) -> int | None:
        """A digest by `ratio` is a share of all that was written."""
        return MOST_REVIEWS if options.ratio is None else None

    def find_faults(
        self, reviews: pd.DataFrame, output: pd.DataFrame, options: DigestSettings
    ) -> list[str]:
        return sorted(set(_faults(reviews, output, options)))


def _faults(reviews: pd.DataFrame, output: pd.DataFrame, options: DigestSettings) -> Iterator[str]:
    texts = reviews.set_index([*ITEM_KEY, "review_id"])["text"].to_dict()
    items = sorted({key[:2] for key in texts})  # type: ignore[index]
    if sorted(zip(output["domain"], output["item_id"], strict=True)) != items:
        yield "not exactly one digest for each item"
    for domain, item_id, digest, spans in output.itertuples(index=False):
        quoted = [
            texts.get((domain, item_id, span["review_id"]), "")[span["start"] : span["end"]]
            for span in spans
        ]
        if not digest:
            yield "an empty digest"
        if not all(quoted) or join_sentences(quoted) != digest:
            yield "a digest that is not the spans of its item's reviews"
        if len(set(quoted)) < len(quoted):
            yield "a sentence quoted twice"
        if options.ratio is None and sum(map(count_words, quoted)) > options.words:
            yield f"a digest of more than {options.words} words"
