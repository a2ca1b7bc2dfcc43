"""Every figure of `bench suggest`. No method is trained on its judges, or filters with them."""

from collections.abc import Iterable, Sequence
from math import exp, nan
from statistics import fmean
from typing import Any

import numpy as np
import pandas as pd
import torch
import transformers
from nltk.lm import Vocabulary, WittenBellInterpolated
from nltk.lm.preprocessing import padded_everygram_pipeline
from nltk.util import ngrams
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from torch.nn.utils.rnn import pad_sequence

from crowdvoice.bench.suggest.sets import CommentSet
from crowdvoice.core.language import has_han
from crowdvoice.core.text import count_words, normalise
from crowdvoice.models.nlp.rouge import ROUGE_TYPES, rouge
from crowdvoice.models.suggest.base import COMMONPLACE_WORDS
from crowdvoice.models.suggest.capability import word_pairs
from crowdvoice.models.suggest.detokeniser import words_of
from crowdvoice.models.training.batching import within_tokens

GPT2, GPT2_REVISION = "distilbert/distilgpt2", "2290a62682d06624634c1f46a6ad5be0f47f38aa"
TOKENS_AT_ONCE = 1024
NGRAM_ORDER = 3
PAIRS = 1500
# Held-out comments of a draft's item and grade, that it is compared with.
REFERENCES = 10


class Classifier:
    """TF-IDF and balanced logistic regression, for one column."""

    def __init__(self, rows: pd.DataFrame, column: str) -> None:
        analyzer = "char" if rows["text"].map(has_han).mean() > 0.5 else "word"
        self._column = column
        self._model = make_pipeline(
            TfidfVectorizer(analyzer=analyzer, ngram_range=(1, 2), min_df=2, sublinear_tf=True),
            LogisticRegression(class_weight="balanced", max_iter=1000),
        ).fit(rows["text"], rows[column].tolist())

    def recalls(self, rows: pd.DataFrame) -> "pd.Series[float]":
        is_right = rows[self._column].eq(pd.Series(self._model.predict(rows["text"]), rows.index))
        return is_right.astype(float).groupby(rows[self._column]).mean()


class Trigrams:
    """Witten-Bell smoothing, in place of the paper's SRILM. A word seen once is unknown."""

    def __init__(self, texts: Iterable[str]) -> None:
        grams, words = padded_everygram_pipeline(NGRAM_ORDER, list(map(words_of, texts)))
        self._model = WittenBellInterpolated(NGRAM_ORDER, vocabulary=Vocabulary(words, 2))
        self._model.fit(grams)

    def perplexity(self, texts: Iterable[str]) -> float:
        padded = (["<s>"] * (NGRAM_ORDER - 1) + [*words_of(text), "</s>"] for text in texts)
        return float(
            self._model.perplexity([x for own in padded for x in ngrams(own, NGRAM_ORDER)])
        )


class Gpt2:
    def __init__(self) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self._tokeniser = transformers.AutoTokenizer.from_pretrained(GPT2, revision=GPT2_REVISION)
        kind = transformers.AutoModelForCausalLM
        self._network: Any = kind.from_pretrained(GPT2, revision=GPT2_REVISION).eval()

    def perplexity(self, texts: Sequence[str]) -> float:
        """Over all their tokens. Each text follows the mark that starts one."""
        start = self._tokeniser.bos_token_id
        numbers = [[start, *each] for each in self._tokeniser(list(texts))["input_ids"]]
        total = 0.0
        for rows in within_tokens(list(map(len, numbers)), TOKENS_AT_ONCE):
            wanted = pad_sequence([torch.tensor(numbers[at]) for at in rows], True, -100)
            with torch.no_grad():
                loss = self._network(wanted.clamp(min=0), labels=wanted).loss
            total += float(loss) * sum(len(numbers[at]) - 1 for at in rows)
        return exp(total / sum(len(each) - 1 for each in numbers))


def diversity(texts: Sequence[str]) -> dict[str, float]:
    """1 less the mean ROUGE between two of them, over a sample of the pairs."""
    draw = np.random.default_rng(0)
    pairs = (draw.choice(len(texts), 2, replace=False) for _ in range(PAIRS))
    scores = [rouge(texts[first], [texts[second]]) for first, second in pairs]
    return {kind: 1 - fmean(each[kind] for each in scores) / 100 for kind in ROUGE_TYPES}


def copied_share(texts: Iterable[str], known: set[str]) -> float:
    """Of the texts that are long enough to be someone's own, out of 100."""
    long = [normalise(text) for text in texts if count_words(text) > COMMONPLACE_WORDS]
    return 100 * sum(text in known for text in long) / max(len(long), 1)


class Panel:
    """Drafts have an item_id, a grade and a text."""

    def __init__(self, data: CommentSet) -> None:
        self._grade = Classifier(data.training, "grade")
        # The first has read the very comments that a method may echo. This one has not.
        self._unseen_grade = Classifier(data.test, "grade")
        self._item = Classifier(data.training, "item_id")
        self._trigrams = Trigrams(data.training["text"])
        self._gpt2 = Gpt2() if data.name == "English" else None
        self._known = set(data.training["text"].map(normalise))
        self._test = data.test.sort_values("text_hash", ascending=False)
        self._items = data.training["item_id"].nunique()

    def fitness(self, drafts: pd.DataFrame, are_real: bool) -> dict[str, float]:
        texts, by_grade = list(drafts["text"]), drafts.groupby("grade")["text"].agg(list)
        recalls = self._grade.recalls(drafts)
        return {
            "grade": recalls.mean(),
            **{f"grade {grade}": recall for grade, recall in recalls.items()},
            "unseen judge": nan if are_real else self._unseen_grade.recalls(drafts).mean(),
            "bigrams": fmean(len(set(x)) / len(x) for x in map(word_pairs, by_grade)),
            "copies %": copied_share(texts, self._known),
            "gpt2": self._gpt2.perplexity(texts) if self._gpt2 else nan,
            "item x chance": self._item.recalls(drafts).mean() * self._items,
            "words": fmean(map(count_words, texts)),
        }

    def papers_measures(self, drafts: pd.DataFrame) -> dict[str, float]:
        texts, by_grade = list(drafts["text"]), drafts.groupby("grade")["text"].agg(list)
        varied = diversity(texts)
        return {
            **self._recalled(drafts),
            "trigram": self._trigrams.perplexity(texts),
            **{f"diversity {kind[-1]}": value for kind, value in varied.items()},
            **{f"L in grade {n}": diversity(x)["rougeL"] for n, x in by_grade.items()},
        }

    def _recalled(self, drafts: pd.DataFrame) -> dict[str, float]:
        held_out = self._test.groupby(["item_id", "grade"])["text"].agg(list).to_dict()
        scores = [
            rouge(text, references[:REFERENCES], "recall")
            for item, grade, text in drafts[["item_id", "grade", "text"]].itertuples(index=False)
            if (references := [x for x in held_out.get((item, grade), []) if x != text])
        ]
        return {kind: fmean(each[kind] for each in scores) for kind in ROUGE_TYPES}
