"""The model of one language: its features, its sources, and a head for each domain."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from crowdvoice.core.progress import track
from crowdvoice.models.nlp.lexicon import built_in_examples
from crowdvoice.models.sentiment.adapted import heads
from crowdvoice.models.sentiment.adapted.encoders import AdapterEncoder, needs_word_lists
from crowdvoice.models.sentiment.adapted.features import Features
from crowdvoice.models.sentiment.adapted.heads import Domain, Head
from crowdvoice.models.sentiment.adapted.ridge import FOLDS, Linear
from crowdvoice.models.sentiment.adapted.sources import (
    BUILT_IN_EXAMPLES,
    BUILT_IN_WORDS,
    Sources,
    centre_of,
    fit_source,
    gather_sources,
    word_list_source,
)
from crowdvoice.models.sentiment.base import SourceWeights
from crowdvoice.models.sentiment.calibration import fit_balanced, typical_size
from crowdvoice.models.sentiment.labels import find_sources, labels_of
from crowdvoice.models.state import Array, State
from crowdvoice.models.training.context import Request
from crowdvoice.models.training.rows import in_turns

# These bound the encoder's work and the memory; domains and labels take turns.
MAX_LABELLED, MAX_UNLABELLED = 10_000, 10_000
# Only the largest domains get a model of their own. The others are still calibrated.
MAX_SELF_TRAINED, MIN_TO_SELF_TRAIN = 20, 100
# The log odds of a typical score, by built-in source, until the user's sources say otherwise.
SHARPNESS = {BUILT_IN_EXAMPLES: 4.4, BUILT_IN_WORDS: 2.0}
# The word lists with no other source. Any less, and a happy domain is taken for wholly happy.
SHARPNESS_OF_WORDS_ALONE = 3.5
OWN_LABELS, OWN_TEXT = "its own labels", "its own text"
# Stands for a domain's name in `weights`.
ANY_OTHER = ""


@dataclass(frozen=True)
class Adapter:
    """`general` serves a domain that training never saw."""

    features: Features
    sources: Linear
    heads: dict[str, Head]
    general: Head
    weights: SourceWeights

    def log_odds(self, reviews: pd.DataFrame, encodings: Array) -> Array:
        """As if half of each domain were positive."""
        rows, folds = self.features.rows(reviews, encodings), _folds(reviews)
        log_odds = np.zeros(len(reviews))
        for name, at in reviews.groupby("domain").indices.items():
            domain = _domain(rows[at], folds[at], self.sources)
            log_odds[at] = self.heads.get(str(name), self.general).log_odds(domain)
        return log_odds

    def state(self) -> State:
        values = {"domains": list(self.heads), "weights": self.weights}
        state = State(self.sources._asdict(), values) | self.features.state()
        # Numbered, since a domain's name is the user's text.
        for number, head in enumerate([self.general, *self.heads.values()]):
            state |= head.state().under(f"head {number}")
        return state

    @classmethod
    def from_state(cls, state: State) -> "Adapter":
        names = state.values["domains"]
        general, *own = (Head.from_state(state.part(f"head {n}")) for n in range(len(names) + 1))
        sources = Linear(state.arrays["weights"], state.arrays["biases"])
        by_name = dict(zip(names, own, strict=True))
        return cls(Features.from_state(state), sources, by_name, general, state.values["weights"])


def fit_adapter(
    language: str,
    labelled: pd.DataFrame,
    unlabelled: pd.DataFrame,
    encoder: AdapterEncoder,
    request: Request,
) -> Adapter:
    """Both tables are distinct rows of the one language, and either may be empty."""
    supervised = supervised_domains(labelled)
    text = unlabelled[~unlabelled["domain"].isin(supervised)]
    # A domain with too few labels to stand alone is adapted to by all its text.
    text = pd.concat([text, labelled.loc[~labelled["domain"].isin(supervised), text.columns]])
    text = in_turns(text.sort_values(["text_hash", "review_id"]), ["domain"], MAX_UNLABELLED)
    labelled = in_turns(labelled, ["domain", "label"], MAX_LABELLED)

    tables = labelled, text, built_in_examples(language)
    everything = pd.concat(tables, ignore_index=True)
    encodings = encoder.encode(everything, request)
    features = Features.of(everything, encodings, needs_word_lists(encoder))
    rows = features.rows(everything, encodings)
    labelled_rows, text_rows = rows[: len(labelled)], rows[len(labelled) : -len(tables[2])]
    if needs_word_lists(encoder):
        built_in = BUILT_IN_WORDS, word_list_source(rows.shape[1])
    else:
        built_in = BUILT_IN_EXAMPLES, fit_source(rows[-len(tables[2]) :], labels_of(tables[2]))
    labels, members = labels_of(labelled), find_sources(labelled)
    sources = gather_sources(built_in, labelled_rows, labels, members, features.dimensions)

    fitted: dict[str, Head] = {}
    has_only_words = sources.names == [BUILT_IN_WORDS]
    measured = [SHARPNESS_OF_WORDS_ALONE if has_only_words else SHARPNESS[built_in[0]]]
    for name in track([name for name in members if name in supervised], "labelled domains"):
        at = members[name]
        domain = _domain(labelled_rows[at], _folds(labelled)[at], sources.models)
        weights = sources.weights_for(centre_of(domain.rows, features.dimensions), without=name)
        fitted[name] = heads.supervised_head(domain, weights, labels[at])
        measured.append(_sharpness(domain.source_scores @ weights, labels[at]))
    sharpness = float(np.sqrt(measured[0] * np.mean(measured[1:] or measured)))
    fitted |= _unlabelled_heads(text, text_rows, sources, features.dimensions, sharpness)

    weights = sources.weights_for(np.zeros(features.dimensions))
    general = Head(weights * sharpness / typical_size(sources.models.scores(rows) @ weights), 0.0)
    shown = {
        name: _shares(head, sources.names, OWN_LABELS if name in supervised else OWN_TEXT)
        for name, head in fitted.items()
    }
    shown[ANY_OTHER] = _shares(general, sources.names, OWN_TEXT)
    return Adapter(features, sources.models, fitted, general, shown)


def supervised_domains(labelled: pd.DataFrame) -> list[str]:
    """Those that are a source by themselves, as a small one is if it has none to pool with."""
    return [name for name in find_sources(labelled) if name in set(labelled["domain"].unique())]


def _unlabelled_heads(
    text: pd.DataFrame, rows: sparse.csr_array, sources: Sources, dimensions: int, sharpness: float
) -> dict[str, Head]:
    groups = sorted(text.groupby("domain").indices.items(), key=lambda group: -len(group[1]))
    folds, fitted = _folds(text), {}
    for place, (name, at) in enumerate(track(groups, "unlabelled domains")):
        domain = _domain(rows[at], folds[at], sources.models)
        weights = sources.weights_for(centre_of(domain.rows, dimensions))
        is_large = place < MAX_SELF_TRAINED and len(at) >= MIN_TO_SELF_TRAIN
        fit_head = heads.self_trained_head if is_large else heads.calibrated_head
        fitted[str(name)] = fit_head(domain, weights, sharpness)
    return fitted


def _sharpness(scores: Array, labels: Array) -> float:
    """What a labelled domain shows of the other sources' sharpness. At least 1."""
    [slope], _ = fit_balanced(scores[:, None] / typical_size(scores), labels)
    return max(float(slope), 1.0)


def _shares(head: Head, sources: list[str], own: str) -> dict[str, float]:
    mix = (1 - head.own_share) * np.abs(head.mix) / max(np.abs(head.mix).sum(), 1e-9)
    shares = {**dict(zip(sources, mix.tolist(), strict=True)), own: head.own_share}
    return {name: share for name, share in shares.items() if share}


def _domain(rows: sparse.csr_array, folds: Array, sources: Linear) -> Domain:
    return Domain(rows, folds, sources.scores(rows))


def _folds(reviews: pd.DataFrame) -> Array:
    return np.array(
        [int(text_hash, 16) % FOLDS for text_hash in reviews["text_hash"].tolist()], int
    )
