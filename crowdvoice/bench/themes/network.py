"""The transformer and its head as torch trains them. `Reading` runs what they learned."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from crowdvoice.models.encoders.pretrained import Checkpoint
from crowdvoice.models.encoders.transformer import load_network
from crowdvoice.models.encoders.tuned_bert import load_tokeniser
from crowdvoice.models.themes.meanings.vectors import WIDTH
from crowdvoice.models.training.torch_support import padded


class Network(nn.Module):
    def __init__(self, base: Checkpoint) -> None:
        super().__init__()
        self.tokeniser, self.encoder = load_tokeniser(base), load_network(base)
        self.head = nn.Linear(self.encoder.config.hidden_size, WIDTH)

    def pooled(self, rows: Sequence[list[int]]) -> Tensor:
        ids, sizes = padded(rows), torch.tensor(list(map(len, rows)))[:, None]
        device = self.head.weight.device
        mask = (torch.arange(ids.shape[1]) < sizes).to(device)
        states: Tensor = self.encoder(ids.to(device), mask).last_hidden_state.float()
        return (states * mask[..., None]).sum(dim=1) / sizes.to(device)

    def forward(self, rows: Sequence[list[int]]) -> Tensor:
        pooled = self.pooled(rows)
        with torch.autocast(pooled.device.type, enabled=False):
            encodings: Tensor = self.head(pooled)
        return encodings
