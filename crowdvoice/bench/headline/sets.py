"""The reviews whose titles a person wrote, in English and in Chinese. Each body comes once."""

from dataclasses import dataclass

import pandas as pd

from crowdvoice.bench.fitting import read_reviews
from crowdvoice.core.preparation import prepare_reviews
from crowdvoice.core.text import count_words
from crowdvoice.core.titles import is_written
from crowdvoice.core.workspace import PathLike

MIN_BODY_WORDS = 16
DEVICES = "devices"


@dataclass(frozen=True)
class TitleSet:
    name: str
    training: pd.DataFrame
    test: pd.DataFrame

    @classmethod
    def of(cls, name: str, training: pd.DataFrame, test: pd.DataFrame) -> "TitleSet":
        """A test body that training has too could be looked up, so it is left out."""
        training, test = (_titled(rows) for rows in (training, test))
        return cls(name, training, test[~test["text_hash"].isin(training["text_hash"])])


def load_english(mirror: PathLike | None) -> TitleSet:
    training = pd.concat(
        [read_reviews("amazon-2018", mirror, "train_"), read_reviews("amazon-devices", mirror)]
    )
    return TitleSet.of("English", training, read_reviews("amazon-2018", mirror, "test_"))


def load_chinese(mirror: PathLike | None) -> TitleSet:
    rows = read_reviews("zh-amazon", mirror)
    return TitleSet.of("Chinese", rows[rows["domain"] == "book"], rows[rows["domain"] == "music"])


def unseen_categories(english: TitleSet) -> TitleSet:
    """Learn from the devices alone, and test on all that is not electronics."""
    training, test = english.training, english.test
    return TitleSet(
        "English, unseen categories",
        training[training["domain"] == DEVICES],
        test[test["domain"] != "electronics"],
    )


def _titled(rows: pd.DataFrame) -> pd.DataFrame:
    pairs = zip(rows["title"].fillna(""), rows["text"].fillna(""), strict=True)
    kept = [
        is_written(title, text) and count_words(text) >= MIN_BODY_WORDS for title, text in pairs
    ]
    return prepare_reviews(rows[kept]).drop_duplicates("text_hash", ignore_index=True)
