"""Cuts reviews into clauses: the spans that have one subject and one feeling."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import pandas as pd

from crowdvoice.core.hashing import hash_text
from crowdvoice.core.language import SUPPORTED_LANGUAGES
from crowdvoice.core.progress import track
from crowdvoice.core.text import ADJECTIVE, NOUN, PUNCTUATION, VERB, sentence_spans, tag_tokens
from crowdvoice.core.titles import is_written
from crowdvoice.models.sentiment.lexicon import is_polar

_CONTRAST = re.compile(r"(?:but|although|though|however|whereas|except)\b|但|不过|可是|只是", re.I)
_BOUNDARY = re.compile(
    r"(?:(?:[,:](?!\d|//)|(?<!\d)[,:](?!//)|(?<!&amp)(?<!&quot);|[，；：、（）()—～~•]|\s[-–+]+\s|\.{2,}|…+"
    r"|(?<=[\u4e00-\u9fff])[\s.!](?=[\u4e00-\u9fff])|\band\b(?!/)|\s&\s)\s*)+"
    r"|\s(?=(?:but|although|however|whereas)\b)|(?<=[\u4e00-\u9fff])(?=但是|不过|可是)",
    re.IGNORECASE,
)
# A piece that opens with one of these goes on about the piece before it.
_GOES_ON = frozenset("which that so because especially even not no 而且 还 也".split())  # noqa: SIM905
_DOERS = frozenset(("i", "we", "it", "they"))
_PLURAL = re.compile(r"(?:(?<=ch|sh|ss)es|(?<=..[^su'])s|'s|s')$")


@dataclass(frozen=True)
class Clause:
    """`start` and `end` are offsets into the review's `field`. `opens` marks a sentence's first."""

    field: str
    start: int
    end: int
    text: str
    tokens: list[str]
    tags: list[str]
    opens: bool

    @cached_property
    def words(self) -> list[str]:
        return [lemma(token) for token in self.tokens]

    @property
    def is_contrast(self) -> bool:
        return _CONTRAST.match(self.text) is not None


@lru_cache(maxsize=200_000)
def lemma(token: str) -> str:
    """The singular, without hyphens. A stemmer would also join "boarding" and "board"."""
    word = token.replace("-", "")
    return word[:-3] + "y" if word.endswith("ies") and len(word) > 4 else _PLURAL.sub("", word)


def read_reviews(reviews: pd.DataFrame, label: str) -> Iterator[tuple[Any, list[Clause]]]:
    """Each row in a supported language, with the clauses of its written title and its text."""
    rows = reviews[reviews["language"].isin(SUPPORTED_LANGUAGES)]
    rows = rows.fillna({"title": "", "item_name": ""})
    review: Any
    for review in track(rows.itertuples(), label, len(rows)):
        clauses = []
        if review.title and is_written(review.title, review.text):
            for start, end in sentence_spans(review.title, review.language):
                clauses += split_clauses("title", review.title, start, end)
        for sentence in review.sentences:
            clauses += split_clauses("text", review.text, sentence["start"], sentence["end"])
        yield review, clauses


def split_clauses(field: str, text: str, start: int, end: int) -> list[Clause]:
    """One sentence's clauses. A piece that cannot stand alone stays with its neighbour."""
    clauses: list[Clause] = []
    for piece in _pieces(field, text, int(start), int(end)):
        if clauses and _belong_together(clauses[-1], piece):
            first = clauses.pop()
            tokens, tags = (
                [*first.tokens, ",", *piece.tokens],
                [*first.tags, PUNCTUATION, *piece.tags],
            )
            said = text[first.start : piece.end]
            piece = Clause(field, first.start, piece.end, said, tokens, tags, first.opens)
        clauses.append(piece)
    return clauses


def as_rows(clauses: list[Clause]) -> pd.DataFrame:
    """As the prepared reviews that encoders and classifiers read."""
    return pd.DataFrame(
        {
            "text": pd.Series([clause.text for clause in clauses], dtype=str),
            "text_hash": pd.Series([hash_text(clause.text) for clause in clauses], dtype=str),
            "sentences": [[{"tokens": clause.tokens, "tags": clause.tags}] for clause in clauses],
        }
    )


def _pieces(field: str, text: str, start: int, end: int) -> Iterator[Clause]:
    opens = True
    for cut in [*_BOUNDARY.finditer(text, start, end), None]:
        piece = text[start : cut.start() if cut else end]
        said, first = piece.strip(), start + len(piece) - len(piece.lstrip())
        tagged = tag_tokens(said)
        if any(tag != PUNCTUATION for _, tag in tagged):
            tokens, tags = map(list, zip(*tagged, strict=True))
            yield Clause(field, first, first + len(said), said, tokens, tags, opens)
            opens = False
        start = cut.end() if cut else end


def _belong_together(first: Clause, second: Clause) -> bool:
    if not _says_something(first):
        return True
    if second.is_contrast:
        return len(second.tokens) == 1
    has_no_subject = NOUN not in second.tags and second.tokens[0] not in ("i", "we", "我", "我们")
    return not _says_something(second) or has_no_subject or second.tokens[0] in _GOES_ON


def _says_something(clause: Clause) -> bool:
    """The tagger takes "sucks" and "rocks" for nouns, and leaves "no" untagged."""
    has_verdict = ADJECTIVE in clause.tags or VERB in clause.tags or clause.tokens[0] in _DOERS
    return has_verdict or any(map(is_polar, clause.tokens))
