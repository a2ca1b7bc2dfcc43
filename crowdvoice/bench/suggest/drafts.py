"""What `bench suggest` judges: each method's drafts, and real comments, a hundred of each grade."""

from collections.abc import Iterator
from itertools import islice
from math import ceil
from time import perf_counter
from typing import cast

import pandas as pd

from crowdvoice.bench.fitting import System, context_for, request_for
from crowdvoice.bench.saved_runs import Row
from crowdvoice.bench.suggest.sets import CommentSet
from crowdvoice.core.parquet import to_frame
from crowdvoice.models.catalogue import CAPABILITIES
from crowdvoice.models.encoders.word_vectors import WordVectors
from crowdvoice.models.model import Model
from crowdvoice.models.suggest.base import Suggester
from crowdvoice.models.suggest.works import Work, works_of

SUGGEST = CAPABILITIES["suggest"]
DRAFTS_A_GRADE, FEW_COMMENTS = 100, 300
LIKELIHOOD = {"steps": 1000}
ADVERSARIAL = LIKELIHOOD | {"rounds": 100}
FULL_BUDGETS = {
    **dict.fromkeys(("paper", "seqgan", "sentigan"), ADVERSARIAL),
    **dict.fromkeys(("seq2seq", "likelihood"), LIKELIHOOD),
}
RIVALS = ("seq2seq", "seqgan", "sentigan")
TEMPERATURES = (1.0, 0.8, 0.6, 0.4)
REAL = "real comments"


def real_comments(data: CommentSet, draws: int) -> pd.DataFrame:
    orders = (data.test.sample(frac=1, random_state=x) if x else data.test for x in range(draws))
    drawn = (_in_turns(rows).assign(draw=draw) for draw, rows in enumerate(orders))
    return pd.concat(drawn).assign(method=REAL)


def write(
    name: str, seed: int, data: CommentSet, vectors: WordVectors, draws: int
) -> Iterator[Row]:
    """A network's own output, as the paper measures it; and what users get, screened."""
    started = perf_counter()
    model = _fit(name, data.training, vectors, seed)
    seconds = round(perf_counter() - started)
    if name in FULL_BUDGETS:
        works = works_of(data.training, request_for(SUGGEST).items)
        grades = list(map(int, data.training["grade"].unique()))
        swept = {f"{name} at {x}": x for x in TEMPERATURES}
        for label, temperature in (swept if name == "likelihood" else {name: 1.0}).items():
            for draw in range(draws):
                drafts = _raw(_sampler(model, temperature, draw), works, grades)
                yield from _rows(drafts, label, draw=draw, temperature=temperature, seconds=seconds)
    if name not in RIVALS:
        label = f"{name}, screened" if name in FULL_BUDGETS else name
        yield from _rows(_served(model, data.training), label, seconds=seconds)
    if name == "mosaic":
        few = data.training.sort_values("text_hash")[:FEW_COMMENTS]
        served = _served(_fit(name, few, vectors, seed), few)
        yield from _rows(served, f"{name}, {FEW_COMMENTS} comments")


def _fit(name: str, rows: pd.DataFrame, vectors: WordVectors, seed: int) -> Model:
    context = context_for(request_for(SUGGEST), lambda: vectors, seed)
    return System(name, name, FULL_BUDGETS.get(name, {})).fit(SUGGEST, rows[:0], rows, context)


def _sampler(model: Model, temperature: float, draw: int) -> Suggester:
    """The same weights. Once they are trained, the seed decides only what is drawn."""
    settings = model.method.settings.model_copy(update={"temperature": temperature})
    method = cast(Suggester, type(model.method)(settings))
    method.restore(model.method.state())
    method.seed = draw
    return method


def _raw(method: Suggester, works: list[Work], grades: list[int]) -> pd.DataFrame:
    count, rows = ceil(DRAFTS_A_GRADE / len(works)), []
    for grade in grades:
        for work in works:
            origin = method.defaults.place(work, grade)
            drafts = method.propose(work, origin, count, method.draws_for(origin))
            rows += [(work.item_id, grade, text) for text in islice(drafts, count)]
    return _in_turns(pd.DataFrame(rows, columns=["item_id", "grade", "text"]))


def _served(model: Model, rows: pd.DataFrame) -> pd.DataFrame:
    count = ceil(DRAFTS_A_GRADE / rows["item_id"].nunique())
    requests = (request_for(SUGGEST, grade=int(x), count=count) for x in rows["grade"].unique())
    drafts = pd.concat(to_frame(model.predict(rows, request)) for request in requests)
    return _in_turns(drafts.rename(columns={"comment": "text"}))


def _in_turns(rows: pd.DataFrame) -> pd.DataFrame:
    """A hundred of each grade. The items take turns."""
    turns = rows.groupby(["grade", "item_id"]).cumcount().to_numpy()
    drawn = rows.iloc[turns.argsort(kind="stable")].groupby("grade").head(DRAFTS_A_GRADE)
    return drawn[["item_id", "grade", "text"]].astype({"grade": int})


def _rows(drafts: pd.DataFrame, method: str, **about: float) -> list[Row]:
    labelled = drafts.assign(method=method, **{"draw": 0, **about})
    return cast(list[Row], labelled.to_dict("records"))
