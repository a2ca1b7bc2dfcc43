"""Classifiers that no method has used, as judges and peers. Each tells the positive texts."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
import transformers
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from crowdvoice.bench.fitting import read_reviews
from crowdvoice.core.workspace import PathLike
from crowdvoice.models.encoders.transformer import TOKENS_A_BATCH
from crowdvoice.models.state import Array
from crowdvoice.models.training.batching import within_tokens

SST2 = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
SST2_REVISION = "714eb0fa89d2f80546fda750413ed43d93601a13"

Judge = Callable[[Sequence[str]], Array]


def english_judge() -> Judge:
    """DistilBERT, fine-tuned on film reviews. Texts of like length share a batch."""
    transformers.logging.disable_progress_bar()
    tokeniser = transformers.AutoTokenizer.from_pretrained(SST2, revision=SST2_REVISION)
    kind = transformers.AutoModelForSequenceClassification
    network = kind.from_pretrained(SST2, revision=SST2_REVISION).eval()

    @torch.inference_mode()
    def judge(texts: Sequence[str]) -> Array:
        tokens = tokeniser(list(texts), truncation=True)["input_ids"]
        verdicts = np.zeros(len(texts), bool)
        for rows in within_tokens(list(map(len, tokens)), TOKENS_A_BATCH["cpu"]):
            batch = tokeniser.pad({"input_ids": [tokens[at] for at in rows]}, return_tensors="pt")
            verdicts[rows] = network(**batch).logits.argmax(dim=1).numpy()
        return verdicts

    return judge


def chinese_judge(mirror: PathLike | None) -> Judge:
    """Characters and their pairs in a logistic regression, fitted on another shop's reviews."""
    rows = read_reviews("zh-shopping", mirror).dropna(subset=["text", "label"])
    model = make_pipeline(
        TfidfVectorizer(analyzer="char", ngram_range=(1, 2), min_df=3, sublinear_tf=True),
        LogisticRegression(C=4, class_weight="balanced", solver="liblinear"),
    ).fit(rows["text"], rows["label"] == 1)
    return lambda texts: np.asarray(model.predict(texts), dtype=bool)
