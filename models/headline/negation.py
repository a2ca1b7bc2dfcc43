"""Where a negation reaches, and whether a headline has lost one."""

import re
from collections import defaultdict

import numpy as np

from crowdvoice.core.text import ADJECTIVE, NOUN, VERB
from crowdvoice.models.headline.lines import Lines, count_in
from crowdvoice.models.nlp.ragged import last_where
from crowdvoice.models.nlp.terms import STOP_WORDS, stem
from crowdvoice.models.nlp.tokens import Tokens
from crowdvoice.models.sentiment.lexicon import NEGATION_REACH, NEGATIONS, is_polar
from crowdvoice.models.state import Array

_MORE = frozenset(
    """none nobody nowhere barely scarcely rarely seldom zero aint arent werent couldnt wouldnt
    shouldnt havent hasnt hadnt""".split()  # noqa: SIM905
)
# Jieba joins a negation to its word. 不错 (good), 不过 (but) and 不仅 (not only) deny nothing.
_CHINESE = re.compile("不(?![错过仅但少断])|没|^[无未勿]|^别$|^并非")
_NEW_CLAUSE = frozenset(",.;:!?()。、~…—") | {"but", "however", "但", "但是", "不过", "可是"}


def is_negation(token: str) -> bool:
    is_english = token in NEGATIONS or token in _MORE or token.endswith("n't")
    return is_english or (not token.isascii() and _CHINESE.search(token) is not None)


class Denials:
    """The verbs and verdicts that some reviews deny."""

    def __init__(self, lines: Lines) -> None:
        tokens, self._is_denied = lines.tokens, _is_denied(lines)
        self._tokens, self._edges = tokens, tokens.sentence_edges[tokens.review_edges]
        self._denied: dict[int, set[str]] = defaultdict(set)
        reviews, words = (each[self._is_denied].tolist() for each in (tokens.review, tokens.word))
        for review, word in zip(reviews, words, strict=True):
            self._denied[review].add(stem(tokens.words[word]))
        self._asserted: dict[int, set[str]] = {}

    def dropped(self, headlines: Tokens, reviews: Array) -> Array:
        """For each headline, whether it asserts one that its review only ever denies."""
        edges, words = headlines.sentence_edges, headlines.word.tolist()
        negates = count_in(headlines.values(is_negation, bool), edges[:-1], edges[1:]) > 0
        stems, dropped = list(map(stem, headlines.words)), np.zeros(len(reviews), bool)
        for at in np.flatnonzero(~negates & np.isin(reviews, list(self._denied))).tolist():
            review, own = int(reviews[at]), words[edges[at] : edges[at + 1]]
            if denied := self._denied[review].intersection(stems[word] for word in own):
                dropped[at] = not denied <= self._asserted_in(review)
        return dropped

    def _asserted_in(self, review: int) -> set[str]:
        if review not in self._asserted:
            own = slice(*self._edges[review : review + 2])
            words = self._tokens.word[own][~self._is_denied[own]].tolist()
            self._asserted[review] = {stem(self._tokens.words[word]) for word in words}
        return self._asserted[review]


def _is_denied(lines: Lines) -> Array:
    """For each token. "Not a good lamp" denies good, and not lamp."""
    tokens = lines.tokens
    negates, is_new = tokens.values(is_negation, bool), tokens.among(_NEW_CLAUSE)
    follows_negation = tokens.follows(negates) & ~is_new
    last = last_where(follows_negation | is_new | tokens.opens_sentence)
    is_reached = follows_negation[last] & (np.arange(len(last)) - last < NEGATION_REACH)
    is_claim = tokens.tagged(ADJECTIVE, VERB) | tokens.values(is_polar, bool)
    # The tagger takes the verb in "doesn't work" for a noun.
    is_claim |= tokens.tagged(NOUN) & follows_negation
    is_denied: Array = is_reached & is_claim & ~tokens.among(STOP_WORDS)
    return is_denied
