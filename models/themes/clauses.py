"""Cuts reviews into clauses: the spans that have one subject and one feeling."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from crowdvoice.core.text import ADJECTIVE, NOUN, VERB, sentence_spans
from crowdvoice.core.titles import is_written
from crowdvoice.models.nlp.ragged import owners
from crowdvoice.models.nlp.tokens import Tokens
from crowdvoice.models.sentiment.lexicon import is_polar
from crowdvoice.models.state import Array
from crowdvoice.models.themes.pieces import cut_pieces, join_sentences
from crowdvoice.models.themes.words import sentences_with

_CONTRAST = re.compile(r"(?:but|although|though|however|whereas|except)\b|但|不过|可是|只是", re.I)
# A piece that opens with one of these goes on about the piece before it.
_GOES_ON = frozenset("which that so because especially even not no 而且 还 也".split())  # noqa: SIM905
_DOERS = frozenset(("i", "we", "it", "they"))
_WRITERS = frozenset(("i", "we", "我", "我们"))

# Given sentences and the row number of each one's review: whether each is worth reading.
Filter = Callable[[Tokens, Array], Array]


@dataclass(frozen=True)
class Clauses:
    """In reading order: a review's title, then its text.

    Attributes:
        table: for each clause, the row number of its `review`, its `field`, its `start` and `end`
            in that field, its `text`, whether it `opens` a sentence, and whether it `is_contrast`.
        tokens: each clause as a review of one sentence.
    """

    table: pd.DataFrame
    tokens: Tokens

    def __getitem__(self, column: str) -> Array:
        return self.table[column].to_numpy()

    def take(self, chosen: Array) -> "Clauses":
        """By a mask or by their numbers."""
        table = self.table.iloc[chosen].reset_index(drop=True)
        edges = self.tokens.sentence_edges
        return Clauses(table, self.tokens.spans(edges[:-1][chosen], edges[1:][chosen]))

    def as_rows(self) -> pd.DataFrame:
        """As the prepared reviews that encoders and classifiers read."""
        return self.table[["text"]].assign(sentences=self.tokens.as_column())


def _every_sentence(tokens: Tokens, review: Array) -> Array:
    return np.ones(len(review), bool)


def read_clauses(
    reviews: pd.DataFrame, stored: Tokens, wanted: Filter = _every_sentence
) -> Clauses:
    """The clauses of the wanted sentences of each review's text, and of its title if written."""
    texts, titles = reviews["text"].tolist(), reviews["title"].fillna("").tolist()
    languages = reviews["language"].tolist()
    # A title has no stored tokens, so its sentences get an empty stretch of them.
    of_titles = [
        (row, start, end, 0, 0)
        for row in np.flatnonzero(wanted(Tokens.of_texts(titles), np.arange(len(titles)))).tolist()
        if titles[row] and is_written(titles[row], texts[row])
        for start, end in sentence_spans(titles[row], languages[row])
    ]
    rows, edges = owners(stored.review_edges), stored.sentence_edges
    of_texts = np.c_[rows, stored.starts, stored.ends, edges[:-1], edges[1:]][wanted(stored, rows)]
    places = np.r_[np.array(of_titles, int).reshape(-1, 5), of_texts]
    order = np.argsort(places[:, 0], kind="stable")
    (review, starts, ends), stretches = places[order, :3].T, places[order, 3:]
    in_title = order < len(of_titles)
    sentences = _slices(texts + titles, review + len(texts) * in_title, starts, ends)

    table, tokens = _split(sentences, stored, stretches)
    sentence = table.pop("sentence").to_numpy()
    placed = table.assign(
        review=review[sentence],
        field=pd.array(["text", "title"], "str").take(in_title[sentence].astype(int)),
        start=table["start"] + starts[sentence],
        end=table["end"] + starts[sentence],
    )
    return Clauses(placed, tokens)


def _slices(texts: list[str], chosen: Array, starts: Array, ends: Array) -> list[str]:
    places = zip(chosen.tolist(), starts.tolist(), ends.tolist(), strict=True)
    return [texts[at][start:end] for at, start, end in places]


def _split(sentences: list[str], stored: Tokens, stretches: Array) -> tuple[pd.DataFrame, Tokens]:
    """A piece that cannot stand alone stays with its neighbour."""
    pieces, tokens = cut_pieces(sentences, stored, stretches)
    opens = np.diff(pieces["sentence"], prepend=-1) > 0
    is_contrast = np.fromiter(map(bool, map(_CONTRAST.match, pieces["text"].tolist())), bool)
    leads = _lead_clauses(tokens, opens, is_contrast)
    sentence, start = (pieces[each].to_numpy()[leads] for each in ("sentence", "start"))
    end = pieces["end"].to_numpy()[np.roll(leads, -1)]
    texts = _slices(sentences, sentence, start, end)
    columns = {"sentence": sentence, "start": start, "end": end, "text": pd.array(texts, "str")}
    table = pd.DataFrame(columns | {"opens": opens[leads], "is_contrast": is_contrast[leads]})
    return table, join_sentences(tokens, leads)


def _lead_clauses(pieces: Tokens, opens: Array, is_contrast: Array) -> Array:
    """For each piece, whether a clause starts with it."""
    first = pieces.sentence_edges[:-1]
    # The tagger takes "sucks" and "rocks" for nouns, and leaves "no" untagged.
    judges = sentences_with(pieces, pieces.tagged(ADJECTIVE, VERB) | pieces.values(is_polar, bool))
    says_something = judges | pieces.among(_DOERS)[first]
    has_subject = sentences_with(pieces, pieces.tagged(NOUN)) | pieces.among(_WRITERS)[first]
    stands_alone = np.where(
        is_contrast,
        np.diff(pieces.sentence_edges) > 1,
        says_something & has_subject & ~pieces.among(_GOES_ON)[first],
    )
    leads, is_complete = [], False
    for is_first, stands, says, has_verdict in zip(
        opens.tolist(), stands_alone.tolist(), says_something.tolist(), judges.tolist(), strict=True
    ):
        leads.append(is_first or (is_complete and stands))
        is_complete = says if leads[-1] else is_complete or has_verdict
    return np.array(leads, bool)
