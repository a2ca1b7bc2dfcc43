"""Tells ordinary words from names and misspellings, by a dictionary and by how people write."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from crowdvoice.core.language import has_han
from crowdvoice.core.text import clean, tokens_in
from crowdvoice.models.suggest.filters import listed
from crowdvoice.models.suggest.works import Comment, Origin, Work

# A word that the dictionary lacks, such as "webcam", is ordinary once this many write it so.
MIN_PLAIN_USES = 4
CHARACTERS_READ = 1000
_WITHIN_SENTENCE = re.compile(r"(?<=[a-z,] )[A-Za-z]{2,}")
# Jieba's tags for people, places and organisations.
_NAME_TAGS = ("nr", "ns", "nt")
_SURNAMES = "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘蒋蔡余杜"
_BY_SURNAME = re.compile(
    f"[小老阿][{_SURNAMES}]|[{_SURNAMES}](?:哥|姐|总|老师|先生|女士|同学|叔|姨)"
)


@dataclass(frozen=True)
class Names:
    """Where these comments overrule the dictionary."""

    names: frozenset[str]
    ordinary: frozenset[str]

    @classmethod
    def of(cls, comments: Sequence[Comment]) -> "Names":
        written = Counter(
            word
            for each in comments
            for word in set(_WITHIN_SENTENCE.findall(clean(each.text[:CHARACTERS_READ])))
        )
        names = {word.lower() for word, uses in written.items() if _is_name(word, uses, written)}
        names = (names | set(_singers_names(comments))) - listed("never names")
        plain = {
            word for word, uses in written.items() if word.islower() and uses >= MIN_PLAIN_USES
        }
        ordinary = {word for word in plain if not _is_in_dictionary(word) and not _is_proper(word)}
        return cls(frozenset(names), frozenset(ordinary - names))

    def any_in(self, words: Sequence[str]) -> bool:
        if has_han(text := "".join(words)):
            return _has_chinese_name(text) or not self.names.isdisjoint(words)
        return not all(map(self._is_ordinary, words))

    def _is_ordinary(self, word: str) -> bool:
        stem = word.removesuffix("'s")
        return stem not in self.names and (stem in self.ordinary or _is_in_dictionary(stem))


def names_singer(words: Iterable[str], work: Origin | Work) -> bool:
    return bool(work.singer) and any(_is_part_of(word, work.singer or "") for word in words)


def _is_name(word: str, uses: int, written: Counter[str]) -> bool:
    """People capitalise for emphasis too, so only a word that can be a name counts."""
    return word.istitle() and uses > written[word.lower()] and not _only_describes(word.lower())


def _singers_names(comments: Sequence[Comment]) -> Iterator[str]:
    """Part of a singer's name, and used mostly on that singer's works. "Voice" is not."""
    if not any(comment.origin.singer for comment in comments):
        return iter(())
    uses: Counter[str] = Counter()
    at_home: Counter[str] = Counter()
    for comment in comments:
        words = {token for sentence in comment.sentences for token in tokens_in(sentence)}
        uses.update(words)
        if singer := comment.origin.singer:
            at_home.update(word for word in words if _is_part_of(word, singer))
    return (word for word, count in at_home.items() if 2 * count > uses[word])


def _is_part_of(word: str, name: str) -> bool:
    parts = name if has_han(word) else re.findall("[a-z]+", name.lower())
    return len(word) > 1 and word in parts and word not in listed("never names")


def _has_chinese_name(text: str) -> bool:
    import rjieba

    tagged = (word for word, tag in rjieba.tag(text) if tag.startswith(_NAME_TAGS))
    return not listed("never names").issuperset(tagged) or _BY_SURNAME.search(text) is not None


@lru_cache(maxsize=100_000)
def _is_in_dictionary(word: str) -> bool:
    parts = (re.sub("n't$|'(?:m|re|ve|ll|d)$", "", part) for part in word.split("-"))
    return all(part in listed("never names") or _tag(part) not in ("", "NNP") for part in parts)


def _is_proper(word: str) -> bool:
    return _tag(word.capitalize()) == "NNP"


def _only_describes(word: str) -> bool:
    return _tag(word)[:2] not in ("NN", "VB", "MD", "")


def _tag(word: str) -> str:
    """From the tagger's word list (Brill, 1992), which tells "Rose" from "rose"."""
    from textblob.en import lexicon

    return str(lexicon.get(word, ""))[:3]
