"""A recurrent layer in each direction, over padded rows."""

import torch
from torch import Tensor, nn


class Bidirectional(nn.Module):
    """torch's own would start back within the padding, and packing rows is slow on a CPU."""

    def __init__(self, kind: type[nn.LSTM | nn.GRU], inputs: int, hidden: int) -> None:
        super().__init__()
        self.onward = kind(inputs, hidden, batch_first=True)
        self.back = kind(inputs, hidden, batch_first=True)

    def forward(self, rows: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        """Both directions' states at each place, and where each has read the whole row."""
        numbers = torch.arange(len(rows), device=rows.device)
        places = torch.arange(rows.shape[1], device=rows.device)
        # Reverses each row, and leaves its padding at the end.
        mirror = ((lengths[:, None] - 1 - places) % len(places))[..., None]
        onward = self.onward(rows)[0]
        back = self.back(rows.gather(1, mirror.expand_as(rows)))[0]
        last = torch.cat([onward[numbers, lengths - 1], back[numbers, lengths - 1]], -1)
        return torch.cat([onward, back.gather(1, mirror.expand_as(back))], -1), last
