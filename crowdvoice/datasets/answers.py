"""What a ranking of answers is judged by: ASAP-SAS's human scores and CrowdWSA's translations."""

import csv
from pathlib import Path

import pandas as pd

from crowdvoice.core.parquet import to_frame
from crowdvoice.datasets.recipes import read_data_set
from crowdvoice.readers.tables import read_table


def read_answers(name: str, folder: Path) -> pd.DataFrame:
    """The set's answers as `crowdvoice.read` gives them, less `extra`, where human scores land."""
    return to_frame(read_table(read_data_set(name, folder))).assign(extra=None)


def read_asap_scores(folder: Path) -> dict[str, int]:
    """The first grader's score of each answer, by review id."""
    rows = pd.concat(map(_read_tsv, sorted(folder.glob("*.tsv"))))
    return dict(zip(rows["ItemId"], rows["Score1"].astype(int), strict=True))


def read_true_translations(folder: Path) -> dict[tuple[str, str], str]:
    """The reference translation of each sentence, by domain (J1, T1 or T2) and item."""
    return {
        (path.stem.split("_")[1], sentence): translation
        for path in sorted(folder.glob("*_gt.tsv"))
        for sentence, translation in _read_tsv(path).itertuples(index=False)
    }


def _read_tsv(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, sep="\t", quoting=csv.QUOTE_NONE, dtype=str, keep_default_na=False)
