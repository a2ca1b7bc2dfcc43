"""The base of every digest method: it picks sentences, and this turns them into rows."""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import cast

import pandas as pd

from crowdvoice.core.progress import track
from crowdvoice.core.schema import ITEM_KEY
from crowdvoice.models.digest.document import Document, make_documents
from crowdvoice.models.digest.sentences import Quote
from crowdvoice.models.digest.settings import DigestSettings
from crowdvoice.models.interface import Method
from crowdvoice.models.training.context import Request


class Digester(Method):
    @abstractmethod
    def pick_each(self, documents: Sequence[Document], request: Request) -> Iterator[list[int]]:
        """For each document, the indexes of its quotes, in the order that they are to be read."""

    def predict(self, reviews: pd.DataFrame, request: Request) -> pd.DataFrame:
        documents = make_documents(reviews, cast(DigestSettings, request.options))
        by_item: dict[tuple[str, str], list[Quote]] = defaultdict(list)
        for each, picked in zip(
            track(documents, "digest"), self.pick_each(documents, request), strict=True
        ):
            by_item[each.item] += map(each.sentences.quote, each.rows[picked].tolist())
        rows = []
        for item, quotes in by_item.items():
            spans = [{"review_id": q.review_id, "start": q.start, "end": q.end} for q in quotes]
            rows.append((*item, join_sentences([q.text for q in quotes]), spans))
        return pd.DataFrame(rows, columns=[*ITEM_KEY, "digest", "sentences"])


class SentencePicker(Digester):
    """It reads one document at a time, and nothing else."""

    @abstractmethod
    def pick(self, document: Document) -> list[int]: ...

    def pick_each(self, documents: Sequence[Document], request: Request) -> Iterator[list[int]]:
        return map(self.pick, documents)


def join_sentences(sentences: Sequence[str]) -> str:
    return " ".join(sentences)
