"""Cuts reviews into clauses: the spans that have one subject and one feeling."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pandas as pd

from crowdvoice.core.language import has_han
from crowdvoice.core.ragged import edges_of, owners
from crowdvoice.core.text import ADJECTIVE, NOUN, PUNCTUATION, VERB, has_markup, sentence_spans
from crowdvoice.core.titles import is_written
from crowdvoice.models.nlp.function_words import CONTRASTS_OPENING_A_CLAUSE
from crowdvoice.models.nlp.lexicon import is_polar
from crowdvoice.models.nlp.tokens import Tokens
from crowdvoice.models.state import Array

_CONTRAST = re.compile(
    "|".join(rf"{x}\b" if x.isascii() else x for x in sorted(CONTRASTS_OPENING_A_CLAUSE)), re.I
)
# A piece that opens with one of these goes on about the piece before it.
_GOES_ON = frozenset("which that so because especially even not no 而且 还 也".split())  # noqa: SIM905
_DOERS = frozenset(("i", "we", "it", "they"))
_WRITERS = frozenset(("i", "we", "我", "我们"))
_BOUNDARY = re.compile(
    # Every character that a boundary can open with: to test this first halves the time.
    r"(?=[aA\s,:;.!，；：、（）()—～~•…但不可])(?i:"
    r"(?:(?:[,:](?!\d|//)|(?<!\d)[,:](?!//)|(?<!&amp)(?<!&quot);|[，；：、（）()—～~•]|\s[-–+]+\s|\.{2,}|…+"
    r"|(?<=[\u4e00-\u9fff])[\s.!](?=[\u4e00-\u9fff])|\band\b(?!/)|\s&\s)\s*)+"
    r"|\s(?=(?:but|although|however|whereas)\b)|(?<=[\u4e00-\u9fff])(?=但是|不过|可是))"
)
# Neither a space nor a letter, so no boundary runs from one sentence into the next.
_BETWEEN_SENTENCES = "\0"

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
    judges = pieces.sentences_with(pieces.tagged(ADJECTIVE, VERB) | pieces.values(is_polar, bool))
    says_something = judges | pieces.among(_DOERS)[first]
    has_subject = pieces.sentences_with(pieces.tagged(NOUN)) | pieces.among(_WRITERS)[first]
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


def cut_pieces(
    sentences: list[str], stored: Tokens, stretches: Array
) -> tuple[pd.DataFrame, Tokens]:
    """The pieces that have a word: `sentence`, `start` and `end` in it, `text`, and their tokens.

    Args:
        stretches: each sentence's first and end token in `stored`. A piece takes its share of them,
            found by counting characters other than spaces. It is tokenised by itself where that
            fails, as with markup, an empty stretch or a cut inside a token.
    """
    joined = _BETWEEN_SENTENCES.join([*sentences, ""])
    edges = edges_of([len(each) + 1 for each in sentences])
    cuts = np.fromiter(chain.from_iterable(map(re.Match.span, _BOUNDARY.finditer(joined))), int)
    bounds = np.sort(np.concatenate([edges[:-1], cuts, edges[1:] - 1]))
    printed = np.flatnonzero(~np.strings.isspace(np.frombuffer(joined.encode("utf-32-le"), "<U1")))
    counts = np.searchsorted(printed, bounds).reshape(-1, 2)
    counts = counts[counts[:, 0] < counts[:, 1]]
    starts, ends = printed[counts[:, 0]], printed[counts[:, 1] - 1] + 1
    sentence = np.searchsorted(edges, starts, "right") - 1
    texts = [joined[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]

    spans, fits = _stored_spans(
        stored, stretches, np.searchsorted(printed, edges), sentence, counts
    )
    # What markup loses in cleaning may equal what an ellipsis gains, and so deceive the count.
    fits &= ~np.array(["&" in each or has_markup(each) for each in sentences], bool)[sentence]
    # In a Chinese sentence, a piece with no Chinese needs the English tagger.
    fits &= _have_han(sentences)[sentence] == _have_han(texts)
    fresh = Tokens.of_texts(texts[at] for at in np.flatnonzero(~fits).tolist())
    spans[~fits] = len(stored.word) + np.c_[fresh.sentence_edges[:-1], fresh.sentence_edges[1:]]
    both = _concatenate(stored, fresh)
    words_before = edges_of(~both.tagged(PUNCTUATION))[spans]
    has_word = words_before[:, 0] < words_before[:, 1]

    offsets = edges[sentence]
    table = pd.DataFrame({"sentence": sentence, "start": starts - offsets, "end": ends - offsets})
    table["text"] = pd.Series(texts, dtype=object)
    return table[has_word], both.spans(*spans[has_word].T)


def _concatenate(first: Tokens, second: Tokens) -> Tokens:
    """The sentences of both, each as a review."""
    numbers = {word: number for number, word in enumerate(first.words)}
    renumbered = np.array([numbers.setdefault(word, len(numbers)) for word in second.words], int)
    return Tokens.of_sentences(
        list(numbers),
        np.concatenate([first.word, renumbered[second.word]]),
        np.concatenate([first.tag, second.tag]),
        np.concatenate([first.sentence_edges, len(first.word) + second.sentence_edges[1:]]),
    )


def join_sentences(tokens: Tokens, opens: Array) -> Tokens:
    """A sentence where `opens` does not hold joins the one before it, after a comma."""
    both = _concatenate(Tokens.of_texts([","]), tokens)
    joins = both.sentence_edges[1:-1][~opens]
    word, tag = (np.insert(each, joins, each[0])[1:] for each in (both.word, both.tag))
    edges = edges_of(np.diff(tokens.sentence_edges) + ~opens)[np.append(opens, True)]
    return Tokens.of_sentences(both.words, word, tag, edges)


def _stored_spans(
    stored: Tokens, stretches: Array, sentence_counts: Array, sentence: Array, counts: Array
) -> tuple[Array, Array]:
    """Each piece's first and end token, and whether they hold exactly its characters.

    The counts are of printed characters: before each sentence, and before each end of a piece.
    """
    token_counts = edges_of(stored.values(len, np.int64))
    before, after = token_counts[stretches.T]
    is_verbatim = after - before == np.diff(sentence_counts) - len(_BETWEEN_SENTENCES)
    wanted = counts + (before - sentence_counts[:-1])[sentence, None]
    spans = np.searchsorted(token_counts, wanted).clip(max=len(stored.word))
    return spans, is_verbatim[sentence] & (token_counts[spans] == wanted).all(axis=1)


def _have_han(texts: list[str]) -> Array:
    return np.fromiter(map(has_han, texts), bool, len(texts))
