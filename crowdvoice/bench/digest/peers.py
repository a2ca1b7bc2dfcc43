"""The two rows of the digest benchmark that are not our methods: sumy's LexRank, and an oracle."""

from collections.abc import Iterable
from importlib.util import find_spec
from typing import Any

from crowdvoice.core.errors import UserError
from crowdvoice.core.text import count_words, split_words
from crowdvoice.models.nlp.rouge import rouge


class _Tokeniser:
    """sumy's own needs a download."""

    def to_words(self, sentence: str) -> list[str]:
        return split_words(sentence)


def require_sumy() -> None:
    """Asked first, since its turn comes late in a benchmark."""
    if find_spec("sumy") is None:
        raise UserError(
            "This benchmark compares with sumy, which is not installed. Install the extra `bench`: "
            "`pip install '.[bench]'` in the clone."
        )


def sumy_lexrank(sentences: list[str], words: int) -> list[str]:
    from sumy.models.dom import ObjectDocumentModel, Paragraph, Sentence
    from sumy.nlp.stemmers import Stemmer
    from sumy.summarizers.lex_rank import LexRankSummarizer
    from sumy.utils import get_stop_words

    summariser = LexRankSummarizer(Stemmer("english"))
    summariser.stop_words = get_stop_words("english")
    paragraph = Paragraph([Sentence(sentence, _Tokeniser()) for sentence in sentences])

    def best_that_fit(ranked: Iterable[Any]) -> list[Any]:
        kept, room = [], words
        for rated in ranked:
            if (length := count_words(str(rated.sentence))) <= room:
                kept.append(rated)
                room -= length
        return kept

    return [str(each) for each in summariser(ObjectDocumentModel([paragraph]), best_that_fit)]


def oracle(sentences: list[str], references: list[str], words: int) -> list[str]:
    """Adds whichever sentence most raises ROUGE against the references, while any does."""
    picked: list[str] = []
    best = 0.0
    while True:
        room = words - sum(map(count_words, picked))
        fitting = (each for each in sentences if each not in picked and count_words(each) <= room)
        scores = {s: sum(rouge(" ".join([*picked, s]), references).values()) for s in fitting}
        if max(scores.values(), default=0.0) <= best:
            return picked
        picked.append(max(scores, key=scores.__getitem__))
        best = scores[picked[-1]]
