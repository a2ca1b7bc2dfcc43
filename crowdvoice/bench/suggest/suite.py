"""`bench suggest`: every method beside real comments. See docs/methods/suggest.md."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise

import pandas as pd

from crowdvoice.bench.fitting import word_vectors
from crowdvoice.bench.plots import Plot
from crowdvoice.bench.saved_runs import Row, SavedRuns
from crowdvoice.bench.suggest import drafts as drafting
from crowdvoice.bench.suggest import sets
from crowdvoice.bench.suggest.judges import Panel
from crowdvoice.bench.tables import claim, is_ahead, means, untestable
from crowdvoice.core.workspace import PathLike
from crowdvoice.models.nlp.rouge import ROUGE_TYPES
from crowdvoice.models.suggest.works import GRADES

CHINESE_NETWORKS = ("paper", "likelihood")
# Of each English network's drafts.
DRAWS = 5
# A network takes minutes to train, so only these methods get further seeds.
RESEEDED, SEEDS = ("mosaic", "paper"), 3
PLOTS = (
    *(Plot(figure) for figure in ("grade", *ROUGE_TYPES, "trigram", "diversity L")),
    *(Plot(figure, over="temperature") for figure in ("rougeL", "trigram", "diversity L")),
    Plot("diversity L", over="of grade"),
)


def run(paper: bool, mirror: PathLike | None, kept: SavedRuns) -> pd.DataFrame:
    """`paper` leaves out all but the English networks' own output."""
    english = sets.load_english(mirror)
    drafts = _drafts(english, list(drafting.FULL_BUDGETS), DRAWS, paper, kept)
    fitness, runs = _judged(english, drafts, kept)
    tables = [fitness, _summary(runs)]
    if paper:
        tables += [_by_temperature(runs), _by_grade(runs)]
    else:
        tables.append(over_seeds(english, kept))
        chinese = sets.load_chinese(mirror)
        drafts = _drafts(chinese, list(CHINESE_NETWORKS), 1, paper, kept)
        fitness, in_chinese = _judged(chinese, drafts, kept)
        tables += [fitness, _summary(in_chinese)]
    return pd.concat([*tables, pd.DataFrame(check_claims(runs))], ignore_index=True).round(3)


def over_seeds(data: sets.CommentSet, kept: SavedRuns) -> pd.DataFrame:
    """How far the fitness of a method's drafts moves from one training to the next."""
    vectors, panel, runs = word_vectors(data.training), Panel(data), []
    for seed in range(SEEDS):
        write = partial(drafting.write, seed=seed, data=data, vectors=vectors, draws=1)
        drafts = kept.table({f"{data.name}: {x}, seed {seed}": partial(write, x) for x in RESEEDED})
        for method, own in drafts.groupby("method", sort=False):
            runs.append({"method": method, **panel.fitness(own, are_real=False)})
    table = means(pd.DataFrame(runs), ["method"], ["grade", "unseen judge"])
    return table.assign(set=f"{data.name}, over {SEEDS} seeds")


def check_claims(runs: pd.DataFrame) -> Iterator[Row]:
    """`runs` has a row for each method and draw."""
    paper, rivals = runs[runs["method"] == "paper"], drafting.RIVALS

    def leads(figure: str, others: tuple[str, ...], sign: int = 1) -> bool:
        theirs = (runs[figure][runs["method"] == other] for other in others)
        return all(is_ahead(sign * paper[figure], sign * each) for each in theirs)

    yield from (claim(f"the best {kind}", leads(kind, rivals)) for kind in ROUGE_TYPES)
    yield claim("the lowest trigram perplexity", leads("trigram", rivals, sign=-1))
    yield claim("more diverse than seq2seq and seqgan", leads("diversity L", ("seq2seq", "seqgan")))
    by_grade = (paper[f"L in grade {grade}"] for grade in GRADES)
    rises = all(is_ahead(higher, lower) for lower, higher in pairwise(by_grade))
    yield claim("diversity rises with the grade", rises)
    yield untestable("the same on StarMaker's comments and singing grades")


def _drafts(
    data: sets.CommentSet, networks: list[str], draws: int, paper: bool, kept: SavedRuns
) -> pd.DataFrame:
    vectors = word_vectors(data.training)
    names = networks if paper else ["mosaic", *networks, "stock"]
    write = partial(drafting.write, data=data, vectors=vectors, draws=draws)
    drafts = kept.table({f"{data.name}: {name}": partial(write, name, 0) for name in names})
    # Screened drafts have the users' temperature, and name none.
    shown = drafts.dropna(subset="temperature") if paper else drafts
    return pd.concat([drafting.real_comments(data, draws), shown], ignore_index=True)


def _judged(
    data: sets.CommentSet, drafts: pd.DataFrame, kept: SavedRuns
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The fitness of each method's first draw, and the paper's measures of every draw."""
    panel, fitness, runs = Panel(data), [], []
    for method, own in drafts.groupby("method", sort=False):
        name = f"{data.name}: judging {method}"
        first, *rest = kept.rows(name, partial(_judge, panel, own, method == drafting.REAL))
        fitness.append({"set": data.name, "method": method, **first})
        runs += [{"set": f"{data.name}: the paper's measures", "method": method, **x} for x in rest]
    return pd.DataFrame(fitness), pd.DataFrame(runs)


def _judge(panel: Panel, drafts: pd.DataFrame, are_real: bool) -> Iterator[Row]:
    draws, about = [own for _, own in drafts.groupby("draw")], drafts.iloc[0]
    yield panel.fitness(draws[0], are_real) | {"seconds": about.get("seconds")}
    for draw in draws:
        yield panel.papers_measures(draw) | {"temperature": about.get("temperature")}


def _summary(runs: pd.DataFrame) -> pd.DataFrame:
    spread = [*ROUGE_TYPES, "trigram", "diversity L"]
    return means(runs.drop(columns="temperature"), ["set", "method"], spread)


def _by_temperature(runs: pd.DataFrame) -> pd.DataFrame:
    """Only `likelihood` is swept. Each other network is one point."""
    figures = ["rougeL", "trigram", "diversity L"]
    own = runs.dropna(subset="temperature")
    points = own[["temperature", *figures]].assign(method=own["method"].str.split().str[0])
    return means(points, ["method", "temperature"], figures).assign(set="English, by temperature")


def _by_grade(runs: pd.DataFrame) -> pd.DataFrame:
    own = runs[runs["method"].isin([drafting.REAL, "paper", *drafting.RIVALS])]
    points = pd.concat(
        pd.DataFrame(
            {"method": own["method"], "of grade": x, "diversity L": own[f"L in grade {x}"]}
        )
        for x in GRADES
    )
    return means(points, ["method", "of grade"], ["diversity L"]).assign(set="English, by grade")
