"""The transformer with its head. Its import takes seconds, so only a cache miss does."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from crowdvoice.core.progress import track
from crowdvoice.models.encoders.pretrained import Checkpoint
from crowdvoice.models.encoders.transformer import TOKENS_A_BATCH, load_pretrained
from crowdvoice.models.state import Array
from crowdvoice.models.themes.meanings.vectors import WIDTH
from crowdvoice.models.training.batching import within_tokens
from crowdvoice.models.training.torch_support import mixed_precision, padded

MAX_TOKENS = 48


class Network(nn.Module):
    def __init__(self, base: Checkpoint) -> None:
        super().__init__()
        self.tokeniser, self.encoder = load_pretrained(base)
        self.head = nn.Linear(self.encoder.config.hidden_size, WIDTH)

    def tokenise(self, texts: Sequence[str]) -> list[list[int]]:
        """In lower case, since the base model spells out a shouted word."""
        plain = [text.lower().replace("’", "'") for text in texts]
        return list(self.tokeniser(plain, truncation=True, max_length=MAX_TOKENS)["input_ids"])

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

    @torch.inference_mode()
    def encode(self, texts: Sequence[str], is_rough: bool = False) -> Array:
        rows, device = self.tokenise(texts), self.head.weight.device
        batches = list(within_tokens(list(map(len, rows)), TOKENS_A_BATCH[device.type]))
        encodings = torch.empty(len(rows), WIDTH)
        for batch in track(batches, f"encoding {len(rows):,} opinions, in batches"):
            with mixed_precision(device, on_a_cpu_too=is_rough):
                encodings[batch] = self([rows[at] for at in batch]).cpu()
        return encodings.numpy()
