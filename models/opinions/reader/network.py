"""The transformer with its heads. Its import takes seconds, so only a cache miss does."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from safetensors.numpy import load_file
from torch import Tensor, nn

from crowdvoice.core.progress import track
from crowdvoice.models.encoders.pretrained import Checkpoint
from crowdvoice.models.encoders.transformer import TOKENS_A_BATCH, load_pretrained
from crowdvoice.models.opinions.pieces import Pieces
from crowdvoice.models.opinions.reader.windows import Window, split, tokenise
from crowdvoice.models.opinions.scores import (
    COLUMNS,
    CONTINUES,
    NONE,
    PROBABILITIES,
    TARGET_START,
    probabilities_of,
)
from crowdvoice.models.state import Array
from crowdvoice.models.training.batching import within_tokens
from crowdvoice.models.training.low_rank import add_changes
from crowdvoice.models.training.torch_support import mixed_precision, padded, resolve_device


class Output(NamedTuple):
    """The numbers of a batch's pieces, their logits, and each token's logit of being a target."""

    pieces: Array
    logits: Tensor
    targets: Tensor


class Network(nn.Module):
    def __init__(self, base: Checkpoint) -> None:
        super().__init__()
        self.tokeniser, self.encoder = load_pretrained(base)
        width = self.encoder.config.hidden_size
        self.piece_head = nn.Linear(width, CONTINUES)
        self.token_head = nn.Linear(width, 2)

    def forward(self, windows: Sequence[Window]) -> Output:
        """A piece is the mean of its tokens. Its first token says whether it continues."""
        device, tokeniser = self.piece_head.weight.device, self.tokeniser
        rows = [[tokeniser.cls_token_id, *x.ids.tolist(), tokeniser.sep_token_id] for x in windows]
        ids, sizes = padded(rows), torch.tensor(list(map(len, rows)))[:, None]
        places = torch.arange(ids.shape[1])
        states = self.encoder(ids.to(device), (places < sizes).to(device)).last_hidden_state
        tokens = states[((places > 0) & (places < sizes - 1)).to(device)].float()
        pieces, firsts, owner, counts = np.unique(
            np.concatenate([each.piece for each in windows]), True, True, True
        )
        with torch.autocast(device.type, enabled=False):
            sums = tokens.new_zeros(len(pieces), tokens.shape[1])
            sums = sums.index_add(0, torch.from_numpy(owner).to(device), tokens)
            of_pieces = self.piece_head(sums / torch.from_numpy(counts).to(device)[:, None])
            continues, targets = self.token_head(tokens).T
        return Output(pieces, torch.column_stack([of_pieces, continues[firsts]]), targets)

    def read(self, pieces: Pieces, reviews: Array, is_rough: bool = False) -> Iterator[Array]:
        """For each of these reviews, which must have a piece, its pieces' scores."""
        scores = np.zeros((len(pieces), COLUMNS), np.float32)
        # A piece that the tokeniser drops whole says nothing.
        scores[:, NONE] = 1
        whole = tokenise(pieces, reviews, self.tokeniser)
        windows = [window for review in whole for window in split(review, pieces)]
        device = self.piece_head.weight.device
        batches = list(within_tokens([len(x) + 2 for x in windows], TOKENS_A_BATCH[device.type]))
        for batch in track(batches, f"reading {len(reviews):,} reviews, in batches"):
            own = [windows[at] for at in batch]
            with torch.inference_mode(), mixed_precision(device, on_a_cpu_too=is_rough):
                output = self(own)
            scores[output.pieces, :PROBABILITIES] = probabilities_of(output.logits.cpu().numpy())
            for piece, span in _best_targets(own, output.targets.cpu().numpy(), pieces):
                scores[piece, TARGET_START:] = span
        for at in reviews.tolist():
            yield scores[slice(*pieces.review_edges[at : at + 2])]


@cache
def load_network(base: Checkpoint, weights: Path, device: str) -> Network:
    network = Network(base)
    add_changes(network, load_file(weights))
    return network.to(resolve_device(device)).eval()


def _best_targets(
    windows: Sequence[Window], logits: Array, pieces: Pieces
) -> Iterator[tuple[int, tuple[int, int]]]:
    """For each piece that has one, its likeliest run of target tokens, widened to whole words."""
    piece, start, end = np.hstack([(each.piece, each.start, each.end) for each in windows])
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
