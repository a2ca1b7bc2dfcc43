"""Classifiers that no headline method has used. Each says whether a text is positive."""

from collections.abc import Callable, Sequence

import numpy as np

from crowdvoice.bench.reading import read_reviews
from crowdvoice.core.workspace import PathLike
from crowdvoice.models.state import Array

SST2 = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
SST2_REVISION = "714eb0fa89d2f80546fda750413ed43d93601a13"
BATCH = 64

Judge = Callable[[Sequence[str]], Array]


def english_judge() -> Judge:
    """DistilBERT, fine-tuned on film reviews."""
    import transformers

    transformers.logging.disable_progress_bar()
    classify = transformers.pipeline("text-classification", SST2, revision=SST2_REVISION)

    def judge(texts: Sequence[str]) -> Array:
        by_length = sorted(set(texts), key=lambda text: (len(text), text))
        verdicts = classify(by_length, batch_size=BATCH, truncation=True)
        labels = dict(zip(by_length, verdicts, strict=True))
        return np.array([labels[text]["label"] == "POSITIVE" for text in texts])

    return judge


def chinese_judge(mirror: PathLike | None) -> Judge:
    """Characters and their pairs in a logistic regression, fitted on another shop's reviews."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

    rows = read_reviews("zh-shopping", mirror).dropna(subset=["text", "label"])
    model = make_pipeline(
        TfidfVectorizer(analyzer="char", ngram_range=(1, 2), min_df=3, sublinear_tf=True),
        LogisticRegression(C=4, class_weight="balanced", solver="liblinear"),
    ).fit(rows["text"], rows["label"] == 1)
    return lambda texts: np.asarray(model.predict(texts), dtype=bool)
