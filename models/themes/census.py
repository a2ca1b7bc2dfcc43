"""Counts how a domain's reviews use each noun, to tell subjects from names and chatter."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from crowdvoice.core.text import ADJECTIVE, ADVERB, NOUN, is_chinese_place
from crowdvoice.models.sentiment.lexicon import is_polar
from crowdvoice.models.themes.clauses import Clause, lemma
from crowdvoice.models.themes.phrases import listed

_DEMONSTRATIVES = frozenset(
    [
        "this",
        "these",
        "这",
        "这个",
        "这款",
        "这本",
        "这家",
        "这件",
        "这部",
        "这台",
        "这套",
        "这条",
        "此",
        "该",
        "本",
    ]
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
class Usage:
    """How often each word is used, and how often after "this"."""

    uses: Counter[str] = field(default_factory=Counter)
    after_this: Counter[str] = field(default_factory=Counter)

    def product_words(self) -> set[str]:
        counts = self.after_this.items()
        return {word for word, n in counts if n >= max(MIN_USES, THIS_SHARE * self.uses[word])}


class Census:
    def __init__(self) -> None:
        self.reviews = 0
        self.usage = Usage()
        self.by_item: dict[str, Usage] = defaultdict(Usage)
        self._nouns: Counter[str] = Counter()
        self._pairs: Counter[tuple[str, str]] = Counter()
        self._judged: Counter[str] = Counter()
        self._bought: Counter[str] = Counter()
        self._capitalised: Counter[str] = Counter()
        self._after_cue: Counter[str] = Counter()
        self._spellings: dict[str, Counter[str]] = defaultdict(Counter)

    def add(self, item: str, clauses: list[Clause]) -> None:
        self.reviews += 1
        self._nouns.update({noun for clause in clauses for noun in self._read(item, clause)})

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

    def _read(self, item: str, clause: Clause) -> list[str]:
        """Count a clause, and return its nouns."""
        words, tokens, tags = clause.words, clause.tokens, clause.tags
        nouns = [at for at in range(len(words)) if _is_noun(clause, at)]
        for usage in (self.usage, self.by_item[item]):
            usage.uses.update(words)
            usage.after_this.update(
                words[at] for at in nouns if at and tokens[at - 1] in _DEMONSTRATIVES
            )
        if clause.field == "text":
            self._capitalised.update(
                lemma(each.lower()) for each in _CAPITALISED.findall(clause.text)
            )
        for at, word in enumerate(words):
            self._after_cue[word] += not _RIVAL_CUES.isdisjoint(tokens[max(at - 2, 0) : at])
        for at in nouns:
            self._judged[words[at]] += _is_judged(clause, at)
            before = [each for each in tokens[max(at - 2, 0) : at] if each not in _PARTICLES]
            self._bought[words[at]] += not _BUYING.isdisjoint(before[-1:])
            self._spellings[words[at]][tokens[at].removesuffix("'s")] += 1
            if at and tags[at - 1] == NOUN:
                self._pairs[words[at - 1], words[at]] += 1
                spelt = (" " if words[at].isascii() else "").join(tokens[at - 1 : at + 1])
                self._spellings[words[at - 1] + words[at]][spelt] += 1
        return [words[at] for at in nouns]


def _is_noun(clause: Clause, at: int) -> bool:
    """The tagger knows no context: in "the fit is", `fit` is a noun whatever it says."""
    around = clause.tokens[at - 1 : at + 2]
    return clause.tags[at] == NOUN or (
        len(around) == 3 and around[0] == "the" and around[2] in _COPULAS
    )


def _is_judged(clause: Clause, at: int) -> bool:
    tokens, tags = clause.tokens, clause.tags
    if not tokens[at].isascii():
        return tags[at + 1 : at + 2] in ([ADJECTIVE], [ADVERB]) or any(
            map(is_polar, tokens[at + 1 : at + 2])
        )
    is_subject = not _COPULAS.isdisjoint(tokens[at + 1 : at + 2])
    is_last = tags[at + 1 : at + 2] != [NOUN]
    return is_subject or (
        is_last and at > 0 and tags[at - 1] == ADJECTIVE and is_polar(tokens[at - 1])
    )
