"""Which words negate, and how far a negation reaches."""

import re

from crowdvoice.core.memo import remembered
from crowdvoice.core.text import PUNCTUATION
from crowdvoice.models.nlp.function_words import STRONG_CONTRASTS
from crowdvoice.models.nlp.tokens import Tokens
from crowdvoice.models.state import Array

NEGATIONS = frozenset(
    """not no never nothing nor neither cannot without hardly dont doesnt didnt cant wont isnt wasnt
    不 没 没有 别 不是 不太 不会 不够 不能 毫无 并不 从不 不要 没什么""".split()  # noqa: SIM905
)
NEGATION_REACH = 3
# These two count in `clause_scope`, and not in the lexicon's score.
_RARER = frozenset(
    """none nobody nowhere barely scarcely rarely seldom zero aint arent werent couldnt wouldnt
    shouldnt havent hasnt hadnt""".split()  # noqa: SIM905
)
# Jieba joins a negation to its word. 不错 (good), 不过 (but) and 不仅 (not only) deny nothing.
_CHINESE = re.compile("不(?![错过仅但少断])|没|^[无未勿]|^别$|^并非")
_NEW_CLAUSE = frozenset(",.;:!?()。、~…—") | STRONG_CONTRASTS


@remembered
def is_plain_negation(token: str) -> bool:
    return token in NEGATIONS or token.endswith("n't")


@remembered
def is_negation(token: str) -> bool:
    is_chinese = not token.isascii() and _CHINESE.search(token) is not None
    return is_plain_negation(token) or token in _RARER or is_chinese


def lexicon_scope(tokens: Tokens) -> tuple[Array, Array]:
    """For each token, whether it plainly negates, and else whether it is negated. Marks end it."""
    is_mark = tokens.tagged(PUNCTUATION)
    negates = tokens.values(is_plain_negation, bool) & ~is_mark
    return negates, ~negates & _in_scope(tokens, negates, is_mark)


def clause_scope(tokens: Tokens) -> tuple[Array, Array]:
    """For each token, whether it negates in any way, and whether it is negated in its clause."""
    negates = tokens.values(is_negation, bool)
    return negates, _in_scope(tokens, negates, tokens.among(_NEW_CLAUSE))


def _in_scope(tokens: Tokens, negates: Array, ends_scope: Array) -> Array:
    opens_scope = tokens.follows(negates) & ~ends_scope
    is_reached = opens_scope
    for _ in range(NEGATION_REACH - 1):
        is_reached = opens_scope | (tokens.follows(is_reached) & ~ends_scope)
    return is_reached
