"""The reader's transformer and heads as torch trains them. `Reading` runs what they learned."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from crowdvoice.models.encoders.pretrained import Checkpoint
from crowdvoice.models.encoders.transformer import load_network
from crowdvoice.models.encoders.tuned_bert import load_tokeniser
from crowdvoice.models.opinions.reader.windows import Window, rows_of
from crowdvoice.models.opinions.scores import (
    CONTINUES,
)
from crowdvoice.models.state import Array
from crowdvoice.models.training.torch_support import padded


class Output(NamedTuple):
    """The numbers of a batch's pieces, their logits, and each token's logit of being a target."""

    pieces: Array
    logits: Tensor
    targets: Tensor


class Network(nn.Module):
    def __init__(self, base: Checkpoint) -> None:
        super().__init__()
        self.tokeniser, self.encoder = load_tokeniser(base), load_network(base)
        width = self.encoder.config.hidden_size
        self.piece_head = nn.Linear(width, CONTINUES)
        self.token_head = nn.Linear(width, 2)

    def forward(self, windows: Sequence[Window]) -> Output:
        """A piece is the mean of its tokens. Its first token says whether it continues."""
        device, rows = self.piece_head.weight.device, rows_of(windows, self.tokeniser)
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
