"""AE-SCL's network (Ziser and Reichart, 2017): which pivots a text has, from its other n-grams."""

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from crowdvoice.models.state import Array
from crowdvoice.models.training.context import Context
from crowdvoice.models.training.torch_support import compacts, reproducible, send
from crowdvoice.models.training.trainer import Plan, Trainer

BATCH = 64
LEARNING_RATE = 0.05


class Autoencoder(nn.Module):
    """pivots = sigmoid(decoder(sigmoid(encoder(non-pivots))))."""

    def __init__(self, inputs: int, hidden: int, pivots: int, frozen: Array | None) -> None:
        super().__init__()
        self.encoder = nn.Embedding(inputs, hidden, sparse=True)
        nn.init.normal_(self.encoder.weight, std=0.01)
        self.decoder = nn.Linear(hidden, pivots)
        if frozen is not None:
            self.decoder.weight = nn.Parameter(torch.tensor(frozen), requires_grad=False)

    def forward(self, grams: Tensor, present: Tensor) -> Tensor:
        """`present` has a column for each of `grams`: only those get a gradient."""
        # Not every processor has a sparse product in half precision.
        with torch.autocast("cpu", enabled=False):
            multiply = torch.sparse.mm if present.is_sparse else torch.mm
            hidden = torch.sigmoid(multiply(present, self.encoder(grams)))
        # About zero, or every pivot's logit would start far from its bias.
        logits: Tensor = self.decoder(hidden - 0.5)
        return logits


def train_encoder(
    others: sparse.csr_array,
    pivots: sparse.csr_array,
    hidden: int,
    frozen: Array | None,
    steps: int,
    share: float,
    context: Context,
) -> Array:
    """The encoder's matrix. `share` is this network's part of the steps that are left."""
    with reproducible(context) as device:
        network = Autoencoder(others.shape[1], hidden, pivots.shape[1], frozen)
        rates = (pivots.sum(axis=0) + 1) / (pivots.shape[0] + 2)
        network.decoder.bias.data = torch.tensor(rates, dtype=torch.float32).logit()
        # A GPU stalls to say how many cells a sparse result has. Adagrad's step is the same dense.
        network.encoder.sparse = compacts(device)
        network.to(device)
        learned = [each for each in network.parameters() if each.requires_grad]
        optimiser = torch.optim.Adagrad(learned, lr=LEARNING_RATE, initial_accumulator_value=1e-3)

        def loss_at(_: int) -> Tensor:
            batch = torch.randint(others.shape[0], (BATCH,)).numpy()
            grams, present = _compact(others[batch])
            if not compacts(device):
                present = send(present.to_dense(), device)
            wanted = send(torch.tensor(pivots[batch].toarray()), device)
            logits = network(send(grams, device), present)
            return binary_cross_entropy_with_logits(logits, wanted, reduction="sum") / BATCH

        with torch.sparse.check_sparse_tensor_invariants(False):  # type: ignore[no-untyped-call]
            Trainer(network, optimiser, Plan("AE-SCL", steps, share)).run(context, loss_at)
    return network.encoder.weight.detach().cpu().numpy()


def _compact(rows: sparse.csr_array) -> tuple[Tensor, Tensor]:
    """The columns that these rows use, and the rows with only those."""
    cells = rows.tocoo()
    used, columns = np.unique(cells.col, return_inverse=True)
    places, shape = torch.tensor(np.stack([cells.row, columns])), (rows.shape[0], len(used))
    present = torch.sparse_coo_tensor(places, cells.data, shape, check_invariants=False)
    return torch.tensor(used, dtype=torch.long), present
