"""Where a negation reaches, and whether a headline has lost one."""

import re
from collections.abc import Iterator, Sequence
from math import inf

from crowdvoice.core.text import ADJECTIVE, NOUN, VERB, tag_tokens
from crowdvoice.models.headline.wording import Line
from crowdvoice.models.sentiment.lexicon import NEGATION_REACH, NEGATIONS, is_polar
from crowdvoice.models.terms import STOP_WORDS, stem

_MORE = frozenset(
    """none nobody nowhere barely scarcely rarely seldom zero aint arent werent couldnt wouldnt
    shouldnt havent hasnt hadnt""".split()  # noqa: SIM905
)
# Jieba joins a negation to its word. 不错 (good), 不过 (but) and 不仅 (not only) deny nothing.
_CHINESE = re.compile("不(?![错过仅但少断])|没|^[无未勿]|^别$|^并非")
_NEW_CLAUSE = frozenset(",.;:!?()。、~…—") | {"but", "however", "但", "但是", "不过", "可是"}


def is_negation(token: str) -> bool:
    is_english = token in NEGATIONS or token in _MORE or token.endswith("n't")
    return is_english or _CHINESE.search(token) is not None


def drops_negation(headline: str, lines: Sequence[Line]) -> bool:
    """Whether it asserts a verb or a verdict that the review only ever denies."""
    tokens = [token for token, _ in tag_tokens(headline)]
    if any(map(is_negation, tokens)):
        return False
    uses = {use for line in lines for use in _uses(line)}
    return any((word, True) in uses and (word, False) not in uses for word in map(stem, tokens))


def _uses(line: Line) -> Iterator[tuple[str, bool]]:
    """Each word's stem, and whether it is denied. "Not a good lamp" denies good, and not lamp."""
    negation_at = None
    for at, (token, tag) in enumerate(zip(line.tokens, line.tags, strict=True)):
        if token in _NEW_CLAUSE:
            negation_at = None
        distance = inf if negation_at is None else at - negation_at
        # The tagger takes the verb in "doesn't work" for a noun.
        is_claim = tag in (ADJECTIVE, VERB) or is_polar(token) or (tag == NOUN and distance == 1)
        yield stem(token), is_claim and distance <= NEGATION_REACH and token not in STOP_WORDS
        if is_negation(token):
            negation_at = at
