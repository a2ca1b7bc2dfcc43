"""The base of every digest method: it picks sentences, and this turns them into rows."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import cast

import pandas as pd

from crowdvoice.core.progress import track
from crowdvoice.core.schema import ITEM_KEY
from crowdvoice.models.digest.document import Document, make_documents
from crowdvoice.models.digest.options import DigestSettings
from crowdvoice.models.interface import Method
from crowdvoice.models.training import Request


class SentencePicker(Method):
    @abstractmethod
    def pick(self, document: Document) -> list[int]:
        """The indexes of the digest's quotes, in the order that they are to be read."""

    def predict(self, reviews: pd.DataFrame, request: Request) -> pd.DataFrame:
        rows = []
        for (domain, item_id), documents in documents_by_item(reviews, request):
            quotes = [doc.quotes[index] for doc in documents for index in self.pick(doc)]
            spans = [{"review_id": q.review_id, "start": q.start, "end": q.end} for q in quotes]
            rows.append((domain, item_id, join_sentences([q.text for q in quotes]), spans))
        return pd.DataFrame(rows, columns=[*ITEM_KEY, "digest", "sentences"])


def documents_by_item(
    reviews: pd.DataFrame, request: Request
) -> Iterator[tuple[tuple[str, str], list[Document]]]:
    options = cast(DigestSettings, request.options)
    for key, rows in track(reviews.groupby(ITEM_KEY).indices.items(), "digest"):
        yield cast(tuple[str, str], key), make_documents(reviews.iloc[rows], options)


def join_sentences(sentences: Sequence[str]) -> str:
    return " ".join(sentences)
