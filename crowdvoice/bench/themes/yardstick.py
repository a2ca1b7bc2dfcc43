"""How well the points found in a file match the problems that were labelled in it beforehand."""

import json
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from crowdvoice.bench.fitting import read_reviews
from crowdvoice.bench.themes.own_sets import LABELS
from crowdvoice.core.errors import UserError
from crowdvoice.core.hashing import hash_text
from crowdvoice.core.preparation import prepare_reviews
from crowdvoice.core.workspace import PathLike

# Each with the column whose value tells its file from the others of its set.
DEVELOPMENT = {"tablet": "item_id", "bank": "domain", "hotel": "domain"}
TEST = {"keyboard": "item_id", "airline": "domain", "fruit": "domain"}
LEAST_REVIEWS = 5


@dataclass(frozen=True)
class Yardstick:
    """`problems` has a row for each labelled review, and a column of booleans for each problem."""

    reviews: pd.DataFrame
    problems: pd.DataFrame

    @classmethod
    def load(cls, name: str, mirror: PathLike | None) -> "Yardstick":
        lines = (LABELS / "problems" / f"{name}.jsonl").read_text("utf-8").splitlines()
        head, *rows = map(json.loads, lines)
        numbers, hashes, letters = map(list, zip(*rows, strict=True))
        whole, column = read_reviews(head["set"], mirror), (DEVELOPMENT | TEST)[name]
        labelled = whole.iloc[numbers]
        if list(labelled["text"].map(hash_text)) != hashes:
            raise UserError(f"The rows of {head['set']} are not those that were labelled.")
        problems = {said: [x in own for own in letters] for x, said in head["problems"].items()}
        reviews = prepare_reviews(whole[whole[column] == labelled[column].iloc[0]])
        return cls(reviews, pd.DataFrame(problems, index=labelled["review_id"]))


def paired_f1(problems: pd.DataFrame, found: pd.DataFrame) -> float:
    """The mean F1 in percent, weighted by size, when each problem takes at most one `group`.

    `found` has a row for each `review_id` and `group`. The pairing has the highest summed F1.
    """
    pairs = pair_up(problems, found)
    return 100 * float(np.average(pairs["f1"], weights=pairs["reviews"]))


def pair_up(problems: pd.DataFrame, found: pd.DataFrame) -> pd.DataFrame:
    """For each problem that is large enough: its `reviews`, its `group` and their `f1`."""
    large = problems.loc[:, problems.sum() >= LEAST_REVIEWS]
    own = found[found["review_id"].isin(large.index)]
    groups = pd.crosstab(own["review_id"], own["group"]).reindex(large.index, fill_value=0) > 0
    truth, given = large.to_numpy(float), groups.to_numpy(float)
    f1 = 2 * (truth.T @ given) / np.add.outer(truth.sum(axis=0), given.sum(axis=0))
    rows, columns = linear_sum_assignment(f1, maximize=True)
    paired: Mapping[str, object] = {"group": groups.columns[columns], "f1": f1[rows, columns]}
    pairs = pd.DataFrame(paired, index=large.columns[rows]).reindex(large.columns)
    return pairs.fillna({"f1": 0}).assign(reviews=large.sum())
