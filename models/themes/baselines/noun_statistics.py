"""Counts how a domain's reviews use each noun, to tell subjects from names and chatter."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from crowdvoice.core.text import ADJECTIVE, ADVERB, NOUN, is_chinese_place
from crowdvoice.models.nlp.clauses import Clauses
from crowdvoice.models.nlp.lexicon import is_polar
from crowdvoice.models.nlp.subjects import listed
from crowdvoice.models.nlp.terms import lemma
from crowdvoice.models.nlp.tokens import Tokens
from crowdvoice.models.state import Array

_DEMONSTRATIVES = frozenset(
    "this these 这 这个 这款 这本 这家 这件 这部 这台 这套 这条 此 该 本".split()  # noqa: SIM905
)
_COPULAS = frozenset(
    "is are was were isn't aren't wasn't weren't feels felt seems seemed works worked".split()  # noqa: SIM905
)
_RIVAL_CUES = frozenset("my old older previous than vs versus unlike".split())  # noqa: SIM905
_BUYING, _PARTICLES = frozenset(("买", "购买", "买过", "买到", "收到")), frozenset("的了过")
_CAPITALISED = re.compile(r"(?<=[a-z,] )[a-z]?[A-Z][a-z]\w*|(?<=[a-z,] )[A-Z]{2,}\b")

# A noun names the product itself if this share of its uses follow "this".
THIS_SHARE, MIN_USES = 0.08, 3
# Chinese often omits "this", so there it is enough that this share follow "bought".
BOUGHT_SHARE = 0.03
# It is a proper name if capitalised this often, and a product's if it follows a cue this often.
CAPITAL_SHARE, RIVAL_SHARE = 0.4, 0.1
# It is a subject if this share of its uses are judged, as in "the X is" and "great X".
JUDGED_SHARE = 0.15
# Two nouns are one term if they make up this share of the uses of either.
COMPOUND_SHARE = 0.5


@dataclass
class WordCounts:
    """How often each word is used, and how often after "this"."""

    uses: Counter[str] = field(default_factory=Counter)
    after_this: Counter[str] = field(default_factory=Counter)

    def product_words(self) -> set[str]:
        counts = self.after_this.items()
        return {word for word, n in counts if n >= max(MIN_USES, THIS_SHARE * self.uses[word])}


class NounStatistics:
    def __init__(self, clauses: Clauses, items: Sequence[str]) -> None:
        """`items` has each review's item, by its row number."""
        tokens = clauses.tokens
        words, is_noun = tokens.values(lemma, object), _are_nouns(tokens)
        review = clauses["review"][tokens.sentence]
        after_this = is_noun & tokens.follows(tokens.among(_DEMONSTRATIVES))
        self.reviews = len(items)
        self.usage = WordCounts(Counter(words), Counter(words[after_this]))
        self.by_item: dict[str, WordCounts] = defaultdict(WordCounts)
        edges = np.flatnonzero(np.diff(review, prepend=-1, append=-1)).tolist()
        for first, end in pairwise(edges):
            usage = self.by_item[items[review[first]]]
            usage.uses.update(words[first:end].tolist())
            usage.after_this.update(words[first:end][after_this[first:end]].tolist())

        in_reviews = set(zip(words[is_noun], review[is_noun].tolist(), strict=True))
        self._nouns = Counter(noun for noun, _ in in_reviews)
        self._judged = Counter(words[is_noun & _are_judged(tokens)])
        is_bought = tokens.follows_past(tokens.among(_BUYING), tokens.among(_PARTICLES))
        self._bought = Counter(words[is_noun & is_bought])
        self._after_cue = Counter(words[tokens.follows_within(tokens.among(_RIVAL_CUES), 2)])
        # Titles are often capitalised throughout.
        prose = "\n".join(clauses["text"][clauses["field"] == "text"])
        self._capitalised = Counter(lemma(each.lower()) for each in _CAPITALISED.findall(prose))
        self._pairs: Counter[tuple[str, str]] = Counter()
        self._spellings: dict[str, Counter[str]] = defaultdict(Counter)
        self._count_spellings(tokens, is_noun)

    def subjects(self, least: int) -> list[str]:
        """Nouns and compounds that at least `least` reviews judge or use, commonest first."""
        names = self.proper_names() | self._chinese_names()
        unfit = self.usage.product_words() | names | listed("vague")
        uses = self.usage.uses
        found = {
            noun: count
            for noun, count in self._nouns.items()
            if count >= least and noun not in unfit and len(noun) > (2 if noun.isascii() else 1)
            if noun.isalpha() and not is_polar(noun)
            if self._judged[noun] >= max(2, JUDGED_SHARE * uses[noun])
        }
        for (first, last), count in sorted(self._pairs.items()):
            is_fixed = count >= max(least, COMPOUND_SHARE * min(uses[first], uses[last]))
            if is_fixed and last in found and first not in names:
                found[first + last] = count
                if count >= COMPOUND_SHARE * uses[last]:
                    del found[last]
        return sorted(found, key=lambda term: (-found[term], term))

    def proper_names(self) -> set[str]:
        counts, uses = self._capitalised.items(), self.usage.uses
        names = {word for word, n in counts if n >= CAPITAL_SHARE * uses[word]}
        return names.intersection(self._nouns)

    def rival_names(self) -> set[str]:
        """Proper names that reviewers own or compare with: "my Paperwhite", "than Emirates"."""
        cued, uses = self._after_cue, self.usage.uses
        return {
            word for word in self.proper_names() if cued[word] >= max(1, RIVAL_SHARE * uses[word])
        }

    def spelling(self, term: str) -> str:
        return min(self._spellings[term].items(), key=lambda pair: (-pair[1], pair[0]))[0]

    def _chinese_names(self) -> set[str]:
        """With no capitals to go by: places, what was bought, and kinds of the product itself."""
        uses = self.usage.uses
        # One character, such as 机, ends too many unrelated words.
        products = tuple(word for word in self.usage.product_words() if len(word) > 1)
        return {
            noun
            for noun in self._nouns
            if not noun.isascii()
            if is_chinese_place(noun)
            or noun.endswith(products)
            or self._bought[noun] >= max(MIN_USES, BOUGHT_SHARE * uses[noun])
        }

    def _count_spellings(self, tokens: Tokens, is_noun: Array) -> None:
        """Of nouns, and of pairs of them."""
        spelt = np.array(tokens.words, object)[tokens.word]
        for noun, count in Counter(spelt[is_noun]).items():
            self._spellings[lemma(noun)][noun.removesuffix("'s")] += count
        lasts = np.flatnonzero(is_noun & tokens.follows(tokens.tagged(NOUN)))
        pairs = Counter(zip(spelt[lasts - 1], spelt[lasts], strict=True))
        for (first, last), count in pairs.items():
            self._pairs[lemma(first), lemma(last)] += count
            space = " " if last.isascii() else ""
            self._spellings[lemma(first) + lemma(last)][first + space + last] += count


def _are_nouns(tokens: Tokens) -> Array:
    """The tagger knows no context: in "the fit is", `fit` is a noun whatever it says."""
    is_subject = tokens.follows(tokens.among({"the"})) & tokens.precedes(tokens.among(_COPULAS))
    return tokens.tagged(NOUN) | is_subject


def _are_judged(tokens: Tokens) -> Array:
    polar = tokens.values(is_polar, bool)
    is_subject = tokens.precedes(tokens.among(_COPULAS))
    is_last = ~tokens.precedes(tokens.tagged(NOUN))
    in_english = is_subject | (is_last & tokens.follows(tokens.tagged(ADJECTIVE) & polar))
    in_chinese = tokens.precedes(tokens.tagged(ADJECTIVE, ADVERB) | polar)
    return np.where(tokens.values(str.isascii, bool), in_english, in_chinese)
