"""Cuts sentences wherever a clause may end, and gives each piece its tokens."""

import re
from itertools import chain

import numpy as np
import pandas as pd

from crowdvoice.core.language import has_han
from crowdvoice.core.text import PUNCTUATION, has_markup
from crowdvoice.models.nlp.ragged import edges_of
from crowdvoice.models.nlp.tokens import Tokens
from crowdvoice.models.state import Array

_BOUNDARY = re.compile(
    # Every character that a boundary can open with: to test this first halves the time.
    r"(?=[aA\s,:;.!，；：、（）()—～~•…但不可])(?i:"
    r"(?:(?:[,:](?!\d|//)|(?<!\d)[,:](?!//)|(?<!&amp)(?<!&quot);|[，；：、（）()—～~•]|\s[-–+]+\s|\.{2,}|…+"
    r"|(?<=[\u4e00-\u9fff])[\s.!](?=[\u4e00-\u9fff])|\band\b(?!/)|\s&\s)\s*)+"
    r"|\s(?=(?:but|although|however|whereas)\b)|(?<=[\u4e00-\u9fff])(?=但是|不过|可是))"
)
# Neither a space nor a letter, so no boundary runs from one sentence into the next.
_BETWEEN_SENTENCES = "\0"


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
