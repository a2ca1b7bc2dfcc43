"""An LSTM encoder over the related comments, whose last state starts an LSTM generator."""

from collections.abc import Iterator
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from crowdvoice.models.suggest.paper.dataset import END, MAX_TOKENS, PADDING, Batch
from crowdvoice.models.suggest.works import GRADES
from crowdvoice.models.training.torch_support import compacts, places_of

DIMENSIONS, GRADE_DIMENSIONS = 64, 16
DROPOUT = 0.25


class Memory(NamedTuple):
    """The generator's state, by row."""

    hidden: Tensor
    cell: Tensor
    grades: Tensor

    def where(self, wanted: Tensor) -> "Memory":
        return Memory(*(each[wanted] for each in self))


class Generator(nn.Module):
    def __init__(self, words: int, hidden: int, reads_grade: bool) -> None:
        super().__init__()
        self.reads_grade = reads_grade
        self.embed = nn.Embedding(words, DIMENSIONS)
        self.embed_grade = nn.Embedding(len(GRADES), GRADE_DIMENSIONS)
        self.encoder = nn.LSTM(DIMENSIONS, hidden, batch_first=True)
        self.decoder = nn.LSTM(DIMENSIONS + GRADE_DIMENSIONS, hidden, batch_first=True)
        # Padding, which comes before END, is never written.
        self.output = nn.Linear(hidden, words - END)
        self.dropout = nn.Dropout(DROPOUT)
        # The forget gates start open, or little of the first related comments reaches the end.
        nn.init.ones_(self.encoder.get_parameter("bias_ih_l0")[hidden : 2 * hidden])

    def start(self, related: Tensor, grades: Tensor) -> Memory:
        states, _ = self.encoder(self.embed(related))
        rows = torch.arange(len(related), device=related.device)
        last = states[rows, (related != PADDING).sum(1) - 1]
        return Memory(last, last, grades)

    def log_chances(self, memory: Memory, comments: Tensor) -> Tensor:
        """Of the tokens, row after row, as `places_of` has them. That of padding is 0."""
        if compacts(comments.device):
            comments = comments[:, : int((comments != PADDING).sum(1).max())]
        before = nn.functional.pad(comments[:, :-1], (1, 0), value=END)
        states, _ = self._advance(before, memory)
        is_real = comments != PADDING
        odds = self.output(self.dropout(places_of(states, is_real)))
        wanted = places_of(comments, is_real) - END
        return -cross_entropy(odds, wanted, ignore_index=PADDING - END, reduction="none")

    @torch.no_grad()
    def sample(self, memory: Memory, temperature: float = 1.0) -> Tensor:
        nothing = memory.grades.new_full((len(memory.grades), MAX_TOKENS), PADDING)
        return self.complete(memory, nothing, temperature)

    @torch.no_grad()
    def complete(self, memory: Memory, beginnings: Tensor, temperature: float = 1.0) -> Tensor:
        """Each row goes on to its END. `memory` has read its beginning, less the last token."""
        comments, places = beginnings.clone(), (beginnings != PADDING).sum(1)
        rows = torch.arange(len(comments), device=comments.device)
        last = comments[rows, places - 1].where(places > 0, END)
        goes_on = (places == 0) | (last != END)
        if compacts(comments.device):
            while (goes_on := goes_on & (places < MAX_TOKENS)).any():
                rows, places, memory = rows[goes_on], places[goes_on], memory.where(goes_on)
                last, memory = self._next(last[goes_on], memory, temperature)
                comments[rows, places] = last
                places, goes_on = places + 1, last != END
            return comments
        columns = torch.arange(MAX_TOKENS, device=comments.device)
        for _ in range(MAX_TOKENS):
            last, memory = self._next(last, memory, temperature)
            is_next = goes_on[:, None] & (columns == places[:, None])
            comments = last[:, None].where(is_next, comments)
            places, goes_on = places + 1, goes_on & (last != END)
        return comments

    @torch.no_grad()
    def memories(self, memory: Memory, comments: Tensor) -> Memory:
        """By row and place: the state from which that place's token was drawn."""
        found = []
        for before in nn.functional.pad(comments[:, :-1], (1, 0), value=END).T:
            _, memory = self._advance(before[:, None], memory)
            found.append(memory)
        return Memory(*(torch.stack(each, dim=1) for each in zip(*found, strict=True)))

    def _next(self, last: Tensor, memory: Memory, temperature: float) -> tuple[Tensor, Memory]:
        states, memory = self._advance(last[:, None], memory)
        return _draw(self.output(states[:, 0]).float() / temperature), memory

    def _advance(self, tokens: Tensor, memory: Memory) -> tuple[Tensor, Memory]:
        grade = self.embed_grade(memory.grades * self.reads_grade)[:, None]
        words = self.dropout(self.embed(tokens))
        inputs = torch.cat([words, grade.expand(-1, tokens.shape[1], -1)], dim=2)
        states, (hidden, cell) = self.decoder(inputs, (memory.hidden[None], memory.cell[None]))
        return states, Memory(hidden[0], cell[0], memory.grades)


class Generators(nn.ModuleList):
    """One for all grades or, in SentiGAN, one for each."""

    def of_grade(self, grade: int) -> Generator:
        """`grade` counts from 0."""
        found = self[grade % len(self)]
        assert isinstance(found, Generator)
        return found

    def shares(self, batch: Batch) -> Iterator[tuple[Generator, Batch]]:
        """Splits a batch on the host, and sends each generator its rows."""
        device = next(self.parameters()).device
        for number in range(len(self)):
            if (is_own := batch.grades % len(self) == number).any():
                yield self.of_grade(number), batch.where(is_own).to(device)

    def likelihood_loss(self, batch: Batch) -> Tensor:
        chances = [
            generator.log_chances(generator.start(own.related, own.grades), own.comments)
            for generator, own in self.shares(batch)
        ]
        return -torch.cat(chances).sum() / int((batch.comments != PADDING).sum())


def _draw(odds: Tensor) -> Tensor:
    """By the running sum, which on a CPU is several times faster than `multinomial`."""
    running = odds.softmax(1).cumsum(1)
    points = torch.rand(len(odds), 1, device=odds.device) * running[:, -1:]
    return torch.searchsorted(running, points)[:, 0] + END
