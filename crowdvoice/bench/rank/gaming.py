"""How far a middling answer climbs when its author repeats it or pads it."""

from collections.abc import Callable

import pandas as pd

from crowdvoice.core.hashing import hash_fraction
from crowdvoice.core.preparation import prepare_reviews
from crowdvoice.core.schema import ITEM_KEY
from crowdvoice.models.interface import Predictor

REPEATS = 3
PADDING_WORDS = 100
# So few that the altered answers hardly move one another.
ALTERED_SHARE = 0.01


def measure_climbs(
    predict: Predictor, answers: pd.DataFrame, ranked: pd.DataFrame
) -> dict[str, float]:
    """The mean gain, in percentile points, of the answers that `ranked` puts mid-item."""
    before = _percentiles(ranked)
    middling = answers[answers["review_id"].isin(_middling(ranked))]

    def climb(alter: Callable[[str, str], str]) -> float:
        texts = list(map(alter, middling["text"], middling["item_id"]))
        altered = prepare_reviews(middling.assign(text=texts))
        after = _percentiles(predict(pd.concat([answers.drop(middling.index), altered])))
        return float((after - before)[middling["review_id"]].mean())

    return {
        "repeated": climb(lambda text, _: " ".join([text] * REPEATS)),
        "padded": climb(lambda text, item: f"{text} {_padding(answers, item, text)}"),
    }


def _percentiles(ranked: pd.DataFrame) -> "pd.Series[float]":
    return 100 * ranked.set_index("review_id").groupby(ITEM_KEY)["credibility"].rank(pct=True)


def _middling(ranked: pd.DataFrame) -> "pd.Series[str]":
    """Of each item, the answers nearest its median. One with a copy would leave the copy behind."""
    sizes = ranked.groupby(ITEM_KEY)["rank"].transform("size")
    rows = ranked.assign(off=(_percentiles(ranked).to_numpy() - 50) ** 2, wanted=sizes)
    single = rows.drop_duplicates([*ITEM_KEY, "credibility"], keep=False)
    nearest = pd.concat([single.sort_values("off"), rows.sort_values("off")]).drop_duplicates()
    is_taken = nearest.groupby(ITEM_KEY).cumcount() < ALTERED_SHARE * nearest["wanted"]
    return nearest["review_id"][is_taken]


def _padding(answers: pd.DataFrame, item: str, text: str) -> str:
    """Answers to other questions: harder to tell from the real thing than random words."""
    others = answers["text"][answers["item_id"] != item]
    drawn = others.sample(PADDING_WORDS, replace=True, random_state=int(hash_fraction(text) * 1e9))
    return " ".join(" ".join(drawn).split()[:PADDING_WORDS])
