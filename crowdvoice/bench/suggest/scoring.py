"""Every figure of `bench suggest`, for one method's drafts."""

from math import nan
from statistics import fmean

import pandas as pd

from crowdvoice.bench.suggest import judges
from crowdvoice.bench.suggest.sets import CommentSet
from crowdvoice.core.text import count_words, normalise
from crowdvoice.models.nlp.rouge import ROUGE_TYPES, rouge
from crowdvoice.models.suggest.capability import word_pairs

# Held-out comments of a draft's item and grade, that it is compared with.
REFERENCES = 10


class Panel:
    """Drafts have an item_id, a grade and a text."""

    def __init__(self, data: CommentSet) -> None:
        self._grade = judges.Classifier(data.training, "grade")
        # The first has read the very comments that a method may echo. This one has not.
        self._unseen_grade = judges.Classifier(data.test, "grade")
        self._item = judges.Classifier(data.training, "item_id")
        self._trigrams = judges.Trigrams(data.training["text"])
        self._gpt2 = judges.Gpt2() if data.name == "English" else None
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
            "copies %": judges.copied_share(texts, self._known),
            "gpt2": self._gpt2.perplexity(texts) if self._gpt2 else nan,
            "item x chance": self._item.recalls(drafts).mean() * self._items,
            "words": fmean(map(count_words, texts)),
        }

    def papers_measures(self, drafts: pd.DataFrame) -> dict[str, float]:
        texts, by_grade = list(drafts["text"]), drafts.groupby("grade")["text"].agg(list)
        varied = judges.diversity(texts)
        return {
            **self._recalled(drafts),
            "trigram": self._trigrams.perplexity(texts),
            **{f"diversity {kind[-1]}": value for kind, value in varied.items()},
            **{f"L in grade {n}": judges.diversity(x)["rougeL"] for n, x in by_grade.items()},
        }

    def _recalled(self, drafts: pd.DataFrame) -> dict[str, float]:
        held_out = self._test.groupby(["item_id", "grade"])["text"].agg(list).to_dict()
        scores = [
            rouge(text, references[:REFERENCES], "recall")
            for item, grade, text in drafts[["item_id", "grade", "text"]].itertuples(index=False)
            if (references := [x for x in held_out.get((item, grade), []) if x != text])
        ]
        return {kind: fmean(each[kind] for each in scores) for kind in ROUGE_TYPES}
