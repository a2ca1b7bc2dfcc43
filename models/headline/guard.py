"""Checks every method's drafts: a headline must keep its negations, and fit its sentiment."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd

from crowdvoice.core.ids import numbered
from crowdvoice.core.ragged import paired
from crowdvoice.core.text import ADJECTIVE, NOUN, VERB, count_words
from crowdvoice.models.nlp.lexicon import contradicting, is_polar, token_scores
from crowdvoice.models.nlp.lines import Lines
from crowdvoice.models.nlp.negation import clause_scope, is_negation
from crowdvoice.models.nlp.phrases import MAX_WORDS, Cut, opening_words, whole_spans
from crowdvoice.models.nlp.terms import STOP_WORDS, stem
from crowdvoice.models.nlp.tokens import Tokens
from crowdvoice.models.state import Array


class Proposal(NamedTuple):
    """A method's headlines for one review, best first."""

    drafts: Iterable[str]
    is_positive: bool


def settle(proposals: Sequence[Proposal], lines: Lines) -> list[tuple[str, bool]]:
    """For each review the first sound draft, or else one of its own clauses.

    If every one of them says the opposite of the sentiment, it is the sentiment that gives way.
    """
    positives, denials = np.array([each.is_positive for each in proposals]), Denials(lines.tokens)
    is_open = np.ones(len(proposals), bool)
    settled: dict[int, tuple[str, bool]] = {}
    for offered in _offers(proposals, lines, is_open):
        fitting = [(at, draft) for at, draft in offered if draft and not is_too_long(draft)]
        reviews = np.array([at for at, _ in fitting], int)
        tokens = Tokens.of_texts([draft for _, draft in fitting])
        drops = denials.dropped(tokens, reviews)
        opposes = contradicting(token_scores(tokens), positives[reviews])
        for (at, draft), is_lost, is_opposed in zip(fitting, drops, opposes, strict=True):
            if is_open[at] and not is_lost and not (is_opposed and at in settled):
                settled[at] = draft, bool(proposals[at].is_positive) != bool(is_opposed)
                is_open[at] = is_opposed
        if not is_open.any():
            break
    else:
        last_resorts = first_words(lines.only(is_open), 1)
        for at, word in zip(np.flatnonzero(is_open).tolist(), last_resorts, strict=True):
            settled.setdefault(at, (word, proposals[at].is_positive))
    return [settled[at] for at in range(len(proposals))]


def is_too_long(headline: str) -> bool:
    return len(headline) > MAX_WORDS and count_words(headline) > MAX_WORDS


def first_words(lines: Lines, most: int) -> list[str]:
    """For each review."""
    spans = opening_words(lines, most)[lines.number == 0]
    return lines.quotes(spans.first, spans.end)


def _offers(
    proposals: Sequence[Proposal], lines: Lines, is_open: Array
) -> Iterator[Iterable[tuple[int, str]]]:
    """Drafts by review, in rounds that are made only for the reviews that are still open."""
    drafts = [iter(each.drafts) for each in proposals]
    for most in (1, None):
        reviews = np.flatnonzero(is_open).tolist()
        yield ((at, draft) for at in reviews for draft in islice(drafts[at], most))
    rest = lines.only(is_open)
    whole = whole_spans(rest)
    spans = whole[(whole.opening != Cut.WITHIN) & (whole.closing != Cut.WITHIN)]
    spans += opening_words(rest)
    reviews = np.flatnonzero(is_open)[rest.tokens.review[spans.first]].tolist()
    yield zip(reviews, rest.quotes(spans.first, spans.end), strict=True)


class Denials:
    """The verbs and verdicts that some reviews deny."""

    def __init__(self, tokens: Tokens) -> None:
        stems, self._stems = numbered(map(stem, tokens.words))
        keys = paired(tokens.review, stems.take(tokens.word))
        is_denied = _is_denied(tokens)
        denied = pd.Index(keys[is_denied]).unique()
        asserted = denied.get_indexer(pd.Index(keys[~is_denied], copy=False))
        self._only_denied = denied.delete(asserted[asserted >= 0])

    def dropped(self, headlines: Tokens, reviews: Array) -> Array:
        """For each headline, whether it asserts one that its review only ever denies."""
        stems = headlines.values(lambda word: self._stems.get(stem(word), -1), np.int64)
        keys = paired(reviews[headlines.sentence], stems)
        asserts = headlines.sentences_with(self._only_denied.get_indexer(pd.Index(keys)) >= 0)
        return asserts & ~headlines.sentences_with(headlines.values(is_negation, bool))


def _is_denied(tokens: Tokens) -> Array:
    """For each token. "Not a good lamp" denies good, and not lamp."""
    negates, is_negated = clause_scope(tokens)
    is_claim = tokens.tagged(ADJECTIVE, VERB)
    # The tagger takes the verb in "doesn't work" for a noun.
    is_claim |= tokens.tagged(NOUN) & tokens.follows(negates)
    word, distinct = pd.factorize(tokens.word[is_negated])
    is_claim[is_negated] |= np.array([is_polar(tokens.words[x]) for x in distinct], bool)[word]
    return is_negated & is_claim & ~tokens.among(STOP_WORDS)
