"""Reads reviews with the transformer and its heads. Only a cache miss imports this module."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from crowdvoice.core.progress import track
from crowdvoice.models.encoders.pretrained import Checkpoint
from crowdvoice.models.encoders.tuned_bert import apply_head, load_bert, load_tokeniser
from crowdvoice.models.opinions.pieces import Pieces
from crowdvoice.models.opinions.reader.windows import Window, rows_of, split, tokenise
from crowdvoice.models.opinions.scores import (
    COLUMNS,
    NONE,
    PROBABILITIES,
    TARGET_START,
    probabilities_of,
)
from crowdvoice.models.state import Array


class Reading:
    def __init__(self, base: Checkpoint, weights: Path, device: str) -> None:
        self._learned, self._tokeniser = load_file(weights), load_tokeniser(base)
        self._bert = load_bert(base, self._learned, device)

    def read(self, pieces: Pieces, reviews: Array) -> Iterator[Array]:
        """For each of these reviews, which must have a piece, its pieces' scores."""
        scores = np.zeros((len(pieces), COLUMNS), np.float32)
        # A piece that the tokeniser drops whole says nothing.
        scores[:, NONE] = 1
        whole = tokenise(pieces, reviews, self._tokeniser)
        windows = [window for review in whole for window in split(review, pieces)]
        found = self._bert.states(rows_of(windows, self._tokeniser))
        for at, states in track(found, f"reading {len(reviews):,} reviews", len(windows)):
            self._score(windows[at], states[1:-1], pieces, scores)
        for at in reviews.tolist():
            yield scores[slice(*pieces.review_edges[at : at + 2])]

    def _score(self, window: Window, tokens: Array, pieces: Pieces, scores: Array) -> None:
        """A piece is the mean of its tokens. Its first token says whether it continues."""
        own, firsts, counts = np.unique(window.piece, return_index=True, return_counts=True)
        means = np.add.reduceat(tokens, firsts) / counts[:, None]
        continues, targets = apply_head(self._learned, "token_head", tokens).T
        logits = np.c_[apply_head(self._learned, "piece_head", means), continues[firsts]]
        scores[own, :PROBABILITIES] = probabilities_of(logits)
        for piece, span in _best_targets(window, targets, pieces):
            scores[piece, TARGET_START:] = span


load_reading = cache(Reading)


def _best_targets(
    window: Window, logits: Array, pieces: Pieces
) -> Iterator[tuple[int, tuple[int, int]]]:
    """For each piece that has one, its likeliest run of target tokens, widened to whole words."""
    piece, start, end = window.piece, window.start, window.end
    chosen = np.flatnonzero(
        (logits > 0) & (start >= pieces.start[piece]) & (end <= pieces.end[piece])
    )
    breaks = np.flatnonzero((np.diff(chosen) > 1) | (np.diff(piece[chosen]) != 0)) + 1
    runs = filter(len, np.split(chosen, breaks))
    # A later run of a piece replaces an earlier one.
    for run in sorted(runs, key=lambda run: logits[run].max()):
        at = int(piece[run[0]])
        text, offset = pieces.texts[at], pieces.start[at]
        first, stop = start[run[0]] - offset, end[run[-1]] - offset
        while first and _is_one_word(text[first - 1 : first + 1]):
            first -= 1
        while stop < len(text) and _is_one_word(text[stop - 1 : stop + 1]):
            stop += 1
        if text[first].isalnum():
            yield at, (first, stop)


def _is_one_word(pair: str) -> bool:
    """Letters that have a case are of the scripts that put spaces between words."""
    return all(each.lower() != each.upper() for each in pair)
