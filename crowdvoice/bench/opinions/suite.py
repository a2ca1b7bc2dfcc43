"""`bench opinions`: complaints and praise against people's labels. See docs/methods/opinions.md."""

import logging
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from crowdvoice.bench.fitting import System, context_for, request_for, word_vectors
from crowdvoice.bench.opinions import own_sets, public_sets
from crowdvoice.bench.opinions.examples import Example
from crowdvoice.bench.opinions.measures import figures, marked_sentences
from crowdvoice.core.language import detect_language
from crowdvoice.core.parquet import to_frame
from crowdvoice.core.preparation import prepare_reviews
from crowdvoice.core.workspace import PathLike
from crowdvoice.models.catalogue import CAPABILITIES
from crowdvoice.models.encoders.encoder import BEST, WORD2VEC, PretrainedEncoder
from crowdvoice.models.encoders.pretrained import MULTILINGUAL
from crowdvoice.models.needs import with_needs
from crowdvoice.readers.options import ReadOptions
from crowdvoice.readers.reading import read_dataframe
from crowdvoice.readers.tables import read_table

log = logging.getLogger(__name__)

# The least F1 of complaints that we ask of the reader.
BARS = {
    "dmaste book": 58,
    "dmaste grocery": 62,
    "semeval16 english": 75,
    "semeval16 dutch": 70,
    "semeval16 russian": 70,
}
CUTS = np.arange(0.1, 0.6, 0.05)

# Gives spans whose `review_id` is their example's number.
Finder = Callable[[Sequence[Example]], pd.DataFrame]


def run(mirror: PathLike | None) -> pd.DataFrame:
    finders: dict[str, Finder] = {
        "reader": partial(find, "opinions", "reader", BEST),
        "its student": partial(find, "opinions", "reader", WORD2VEC),
        "frozen encoder + logistic": _frozen_encoder(mirror),
        "lexicon": partial(find, "opinions", "lexicon", WORD2VEC),
        "the mentions of themes": partial(find, "themes", "subjects", BEST),
    }
    rows = []
    for name, examples in test_sets(mirror):
        log.info("%s", name)
        for method, finder in finders.items():
            bar = BARS.get(name) if method == "reader" else None
            rows.append(
                {"set": name, "method": method, "bar": bar, **figures(examples, finder(examples))}
            )
    return pd.DataFrame(rows).round(1)


def test_sets(mirror: PathLike | None) -> Iterator[tuple[str, list[Example]]]:
    for domain in ("book", "grocery"):
        yield f"dmaste {domain}", list(public_sets.dmaste(domain, "test", mirror))
    for language in ("english", "dutch", "russian", "turkish"):
        yield f"semeval16 {language}", list(public_sets.semeval(language, mirror))
    yield "diaasq-zh", list(public_sets.diaasq("test", mirror))
    own = list(own_sets.labelled("test", mirror))
    languages = [detect_language(each.text) for each in own]
    for language in dict.fromkeys(sorted(languages)):
        chosen = [each for each, its in zip(own, languages, strict=True) if its == language]
        yield f"bank-apps {language}, model-labelled", chosen


def as_reviews(examples: Sequence[Example]) -> pd.DataFrame:
    """With no stars."""
    given = pd.DataFrame(
        {"review_id": map(str, range(len(examples))), "text": [x.text for x in examples]}
    )
    return prepare_reviews(to_frame(read_table(read_dataframe(given, ReadOptions("reviews")))))


def find(name: str, method: str, encoder: str, examples: Sequence[Example]) -> pd.DataFrame:
    """As a user gets it."""
    rows, capability = as_reviews(examples), CAPABILITIES[name]
    context = context_for(request_for(capability), lambda: word_vectors(rows), encoder=encoder)
    context = with_needs(capability, rows, context)
    model = System(method, method).fit(capability, rows[:0], rows, context)
    return to_frame(model.predict(rows, context.request))


def _frozen_encoder(mirror: PathLike | None) -> Finder:
    """The reader's base model untuned, on dmaste's sentences. The dev files set the cuts."""
    encoder, request = PretrainedEncoder(MULTILINGUAL), request_for(CAPABILITIES["opinions"])
    training, development = (
        marked_sentences(
            [
                x
                for domain in public_sets.TRAINING_DOMAINS
                for x in public_sets.dmaste(domain, split, mirror)
            ]
        )
        for split in ("train", "dev")
    )
    fitted = {}
    for side, column in (("negative", "complaints"), ("positive", "praise")):
        model = make_pipeline(StandardScaler(), LogisticRegression(C=0.003, max_iter=500))
        model.fit(encoder.encode(training, request), training[column])
        said = model.predict_proba(encoder.encode(development, request))[:, 1, None] >= CUTS
        marked = development[column].to_numpy()[:, None]
        fitted[side] = model, CUTS[((said & marked).sum(0) / (said.sum(0) + marked.sum())).argmax()]

    def finder(examples: Sequence[Example]) -> pd.DataFrame:
        rows = marked_sentences(examples)
        encodings = encoder.encode(rows, request)
        spans = rows[["review_id"]].assign(field="text", start=rows["from"], end=rows["to"])
        found: pd.DataFrame = pd.concat(
            spans[model.predict_proba(encodings)[:, 1] >= cut].assign(sentiment=side)
            for side, (model, cut) in fitted.items()
        )
        return found

    return finder
