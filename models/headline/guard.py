"""The last word on every method's headline: it keeps its negations, and fits its sentiment."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from crowdvoice.core.text import Sentence, count_words, tokens_and_tags
from crowdvoice.models.headline.lines import Lines
from crowdvoice.models.headline.negation import Denials
from crowdvoice.models.headline.phrases import Cut
from crowdvoice.models.headline.spans import opening_words, whole_spans
from crowdvoice.models.headline.wording import MAX_WORDS
from crowdvoice.models.nlp.tokens import Tokens
from crowdvoice.models.sentiment.lexicon import lexicon_score, token_scores
from crowdvoice.models.state import Array

# The lexicon's score of one plain word of praise or blame. A bare "not" is below it.
CLEAR_VERDICT = 0.3


class Proposal(NamedTuple):
    """A method's headlines for one review, best first."""

    drafts: Iterable[str]
    is_positive: bool


def settle(proposals: Sequence[Proposal], lines: Lines) -> list[tuple[str, bool]]:
    """For each review the first sound draft, or else one of its own clauses.

    If every one of them says the opposite of the sentiment, it is the sentiment that gives way.
    """
    positives, denials = np.array([each.is_positive for each in proposals]), Denials(lines)
    is_open = np.ones(len(proposals), bool)
    settled: dict[int, tuple[str, bool]] = {}
    for offered in _offers(proposals, lines, is_open):
        fitting = [(at, draft) for at, draft in offered if draft and not is_too_long(draft)]
        reviews = np.array([at for at, _ in fitting], int)
        tokens = Tokens.of_texts([draft for _, draft in fitting])
        drops, opposes = denials.dropped(tokens, reviews), contradicting(tokens, positives[reviews])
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


def contradicting(headlines: Tokens, positives: Array) -> Array:
    scores = token_scores(headlines)
    return np.where(positives, -scores, scores) >= CLEAR_VERDICT


def contradicts(headline: str, is_positive: bool) -> bool:
    """`contradicting`, for one text."""
    tokens, tags = tokens_and_tags(headline)
    score = lexicon_score([Sentence(start=0, end=len(headline), tokens=tokens, tags=tags)])
    return (-score if is_positive else score) >= CLEAR_VERDICT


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
