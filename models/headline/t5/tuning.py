"""Fine-tunes a T5's layers, and writes with them. Its word embeddings stay as they came."""

from collections.abc import Iterable

import pandas as pd
import torch
import transformers
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from crowdvoice.core.text import clean
from crowdvoice.models.encoders.pretrained import Checkpoint
from crowdvoice.models.headline.titles import spare_for_validation
from crowdvoice.models.nlp.lines import as_title
from crowdvoice.models.state import Array
from crowdvoice.models.training.batching import TrainingBatches, both_ends, within_tokens
from crowdvoice.models.training.context import Context
from crowdvoice.models.training.torch_support import (
    compacts,
    mixed_precision,
    resolve_device,
    seeded,
    send,
)
from crowdvoice.models.training.trainer import Plan, Trainer, mean_loss

NO_DOWNLOAD = (
    "To work with no download, use the method `phrase` with `--encoder word2vec`, or name a T5's "
    "folder as headline.t5.model in params.yaml."
)
PROMPT = "Write a title for this review: "
MAX_REVIEW_TOKENS, MAX_TITLE_TOKENS = 96, 16
# Far more than those tokens hold.
END_CHARACTERS = 1000
BATCH = 16
TOKENS_AT_ONCE = {"cpu": 2048, "cuda": 16384}
MAX_VALIDATION, BETWEEN_CHECKS = 300, 200
GRADIENT_LIMIT = 1.0
# What transformers leaves out of the loss.
IGNORED = -100

Pair = tuple[list[int], list[int]]


class T5Network:
    def __init__(self, checkpoint: Checkpoint, weights: dict[str, Array] | None = None) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        with checkpoint.loading(NO_DOWNLOAD) as folder:
            self._tokeniser = transformers.AutoTokenizer.from_pretrained(folder)
            kind = transformers.AutoModelForSeq2SeqLM
            self._network = kind.from_pretrained(folder, dtype=torch.float32).eval()
        self._network.get_input_embeddings().requires_grad_(False)
        self._network.get_output_embeddings().requires_grad_(False)
        for name, array in (weights or {}).items():
            self._network.get_parameter(name).data = torch.tensor(array)

    def learn(self, titled: pd.DataFrame, steps: int, rate: float, context: Context) -> None:
        rows, spared = spare_for_validation(titled)
        training, validation = self._pairs(rows), self._pairs(spared[:MAX_VALIDATION])
        batches = TrainingBatches([len(review) for review, _ in training], BATCH, context.seed)
        lengths = [len(review) for review, _ in validation]
        device = resolve_device(context.request.device)
        held_out = [
            [validation[at] for at in own]
            for own in within_tokens(lengths, TOKENS_AT_ONCE[device.type])
        ]
        with seeded(context.seed, device):
            self._network.to(device).train()
            optimiser = torch.optim.AdamW(self._learned().values(), rate, fused=True)
            between = min(batches.an_epoch, BETWEEN_CHECKS)
            plan = Plan(
                "T5", steps, gradient_limit=GRADIENT_LIMIT, decays=True, check_every=between
            )
            Trainer(self._network, optimiser, plan).run(
                context,
                lambda step: self._loss([training[at] for at in batches[step]]),
                lambda: mean_loss((self._loss(batch), len(batch)) for batch in held_out),
            )
        self._network.zero_grad()
        self._network.cpu().eval()

    def write(self, texts: Iterable[str], beams: int, device: str) -> list[list[str]]:
        """Each text's headlines, best first."""
        network, reviews = self._network.to(resolve_device(device)), self._reviews(texts)
        written: list[list[str]] = [[] for _ in reviews]
        for rows in within_tokens(list(map(len, reviews)), TOKENS_AT_ONCE[network.device.type]):
            with torch.no_grad(), mixed_precision(network.device):
                found = network.generate(
                    **self._inputs([reviews[at] for at in rows]),
                    num_beams=beams,
                    num_return_sequences=beams,
                    max_new_tokens=MAX_TITLE_TOKENS,
                    no_repeat_ngram_size=2,
                    suppress_tokens=[self._tokeniser.unk_token_id],
                )
            for number, text in enumerate(self._tokeniser.batch_decode(found, True)):
                if text := text.strip(" .!,"):
                    written[rows[number // beams]].append(as_title(text))
        return written

    def weights(self) -> dict[str, Array]:
        return {name: each.detach().cpu().numpy() for name, each in self._learned().items()}

    def _learned(self) -> dict[str, Tensor]:
        return {name: each for name, each in self._network.named_parameters() if each.requires_grad}

    def _pairs(self, titled: pd.DataFrame) -> list[Pair]:
        titles = (self._tokens(title) for title in titled["title"])
        ended = [[*each[:-1][: MAX_TITLE_TOKENS - 1], each[-1]] for each in titles]
        return list(zip(self._reviews(titled["text"]), ended, strict=True))

    def _reviews(self, texts: Iterable[str]) -> list[list[int]]:
        ends = ("".join(both_ends(list(text), 2 * END_CHARACTERS)) for text in texts)
        return [both_ends(self._tokens(PROMPT + text), MAX_REVIEW_TOKENS) for text in ends]

    def _tokens(self, text: str) -> list[int]:
        tokens: list[int] = self._tokeniser(" ".join(clean(text).split()))["input_ids"]
        return tokens

    def _inputs(self, reviews: list[list[int]]) -> dict[str, Tensor]:
        padded = self._tokeniser.pad({"input_ids": reviews}, return_tensors="pt")
        return {name: send(each, self._network.device) for name, each in padded.items()}

    def _loss(self, pairs: list[Pair]) -> Tensor:
        device, inputs = self._network.device, self._inputs([each for each, _ in pairs])
        if not compacts(device):
            # Given a plain mask, transformers asks the GPU whether it holds any padding.
            inputs["attention_mask"] = inputs["attention_mask"][:, None, None].float().log()
        titles = [torch.tensor(title) for _, title in pairs]
        labels = pad_sequence(titles, batch_first=True, padding_value=IGNORED)
        loss: Tensor = self._network(**inputs, labels=send(labels, device)).loss
        return loss
