"""The last word on every method's headline: it keeps its negations, and fits its sentiment."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from crowdvoice.core.text import Sentence, count_words, tag_tokens
from crowdvoice.models.headline.negation import drops_negation
from crowdvoice.models.headline.phrases import Cut, opening_words, whole_phrases
from crowdvoice.models.headline.wording import MAX_WORDS, Line, finish
from crowdvoice.models.sentiment.lexicon import lexicon_score

# The lexicon's score of one plain word of praise or blame. A bare "not" is below it.
CLEAR_VERDICT = 0.3


class Proposal(NamedTuple):
    """A method's headlines for one review, best first."""

    drafts: Iterable[str]
    is_positive: bool


def settle(proposal: Proposal, lines: Sequence[Line]) -> tuple[str, bool]:
    """The first sound draft, or else one of the review's own clauses.

    If every one of them says the opposite of the sentiment, it is the sentiment that gives way.
    """
    opposed = []
    for draft in chain(proposal.drafts, _clauses(lines)):
        if draft and not is_too_long(draft) and not drops_negation(draft, lines):
            if not contradicts(draft, proposal.is_positive):
                return draft, proposal.is_positive
            opposed.append(draft)
    if opposed:
        return opposed[0], not proposal.is_positive
    return first_words(lines[0], 1), proposal.is_positive


def contradicts(headline: str, is_positive: bool) -> bool:
    tagged = tag_tokens(headline)
    tokens, tags = [token for token, _ in tagged], [tag for _, tag in tagged]
    score = lexicon_score([Sentence(start=0, end=len(headline), tokens=tokens, tags=tags)])
    return (-score if is_positive else score) >= CLEAR_VERDICT


def is_too_long(headline: str) -> bool:
    return count_words(headline) > MAX_WORDS


def first_words(line: Line, most: int = MAX_WORDS) -> str:
    phrase = opening_words(line, most)
    return finish(line.quote(phrase.first, phrase.end))


def _clauses(lines: Sequence[Line]) -> Iterator[str]:
    for line in lines:
        for phrase in whole_phrases(line):
            if Cut.WITHIN not in (phrase.opening, phrase.closing):
                yield finish(line.quote(phrase.first, phrase.end))
    yield from map(first_words, lines)
