"""`bench headline`: every method against people's titles. See docs/methods/headline.md."""

from collections.abc import Iterator
from statistics import fmean

import pandas as pd

from crowdvoice.bench import classifiers
from crowdvoice.bench.fitting import System, context_for, request_for, word_vectors
from crowdvoice.bench.headline import paper as ablations
from crowdvoice.bench.headline import sets
from crowdvoice.bench.headline.paper import HEADLINE
from crowdvoice.bench.plots import Plot
from crowdvoice.bench.saved_runs import Row, SavedRuns
from crowdvoice.core.parquet import to_frame
from crowdvoice.core.text import count_words
from crowdvoice.core.workspace import PathLike
from crowdvoice.models.encoders.word_vectors import WordVectors
from crowdvoice.models.headline.baselines.lead import WORDS
from crowdvoice.models.headline.measures import title_figures, trust_figures
from crowdvoice.models.needs import with_needs
from crowdvoice.models.nlp.lines import Line, Lines
from crowdvoice.models.training.torch_support import resolve_device

STOCK = {"English": "Great product", "Chinese": "很好"}
# T5 learns from about four reviews a second on one core.
T5_STEPS_ON_A_CPU = 200
DEFAULT = System("phrase (default)", "phrase")
COLUMNS = [
    *("set", "method", "lambda", "rouge1", "rouge1 sd", "rouge2", "rouge2 sd", "rougeL"),
    *("rougeL sd", "accuracy", "accuracy sd", "against_stars", "commonest", "drops_negation"),
    *("contradicts", "words", "claimed", "measured", "verdict"),
]
PLOTS = (
    *(Plot(figure) for figure in ablations.WITH_SPREAD),
    *(Plot(figure, over="lambda") for figure in ("rougeL", "accuracy")),
)


def run(paper: bool, mirror: PathLike | None, kept: SavedRuns) -> pd.DataFrame:
    """`paper` leaves out all but the paper's networks."""
    tables = []
    for data in (sets.load_english(mirror), sets.load_chinese(mirror)):
        is_english = data.name == "English"
        vectors = word_vectors(data.training)
        systems = [*ablations.VARIANTS, *(ablations.SWEEP + ablations.CURES) * is_english]
        runs = ablations.run_networks(data, systems, vectors, kept)
        if not paper:
            judge = classifiers.english_judge() if is_english else classifiers.chinese_judge(mirror)
            tables.append(pd.DataFrame(_compare(data, vectors, judge, kept)))
        networks = pd.concat([ablations.summarise(runs), pd.DataFrame([_control(data)])])
        tables.append(networks.assign(set=f"{data.name}: the paper's networks"))
        if is_english:
            tables.append(ablations.by_lambda(runs).assign(set="English, by lambda"))
            tables.append(pd.DataFrame(ablations.check_claims(runs)))
    return pd.concat(tables, ignore_index=True).reindex(columns=COLUMNS).round(2)


def _compare(
    data: sets.TitleSet, vectors: WordVectors, judge: classifiers.Judge, kept: SavedRuns
) -> Iterator[Row]:
    """As users get them, guard included."""

    def measure(system: System, own: sets.TitleSet, has_titles: bool = True) -> list[Row]:
        def work() -> Iterator[Row]:
            yield _figures(own.name, system.label, _answer(system, own, vectors, has_titles), judge)

        return kept.rows(f"{own.name}: {system.label}, as users get it", work)

    yield from measure(DEFAULT, data)
    yield from measure(System("phrase, no --train", "phrase"), data, has_titles=False)
    yield from measure(System("phrase, word lists", "phrase", {"sentiment": "lexicon"}), data)
    if data.name == "English":
        yield from measure(_t5(), data)
    for name in ("paper", "mmoe", "single", "lead"):
        yield from measure(System(name, name), data)
    yield from _peers(data, judge)
    yield _figures(
        data.name, f'"{STOCK[data.name]}"', data.test.assign(headline=STOCK[data.name]), judge
    )
    if data.name == "English":
        unseen = sets.unseen_categories(data)
        yield from measure(DEFAULT, unseen)
        yield from _peers(unseen, judge)


def _answer(
    system: System, data: sets.TitleSet, vectors: WordVectors, has_titles: bool
) -> pd.DataFrame:
    labelled = data.training if has_titles else data.training[:0]
    # These fit a model of sentiment, which adapts to FILE's text and reads every row's opinions.
    has_reranker = system.method in ("phrase", "t5")
    unlabelled = data.test if has_reranker else data.test[:0]
    read = pd.concat([labelled, data.test]) if has_reranker else data.test
    context = context_for(request_for(HEADLINE), lambda: vectors)
    context = with_needs(HEADLINE, read, context)
    model = system.fit(HEADLINE, labelled, unlabelled, context)
    return data.test.merge(to_frame(model.predict(data.test, context.request)))


def _t5() -> System:
    if resolve_device("auto").type == "cuda":
        return System("t5", "t5")
    return System(f"t5, {T5_STEPS_ON_A_CPU} steps", "t5", {"steps": T5_STEPS_ON_A_CPU})


def _peers(data: sets.TitleSet, judge: classifiers.Judge) -> Iterator[Row]:
    yield _figures(data.name, "first sentence", _with_first_sentences(data), judge)
    yield _figures(
        data.name, "people's titles", data.test.assign(headline=data.test["title"]), judge
    )


def _control(data: sets.TitleSet) -> Row:
    answered = _with_first_sentences(data).assign(sentiment="positive")
    figures = title_figures(answered) | trust_figures(answered)
    return {"method": "first sentence, always positive", **figures}


def _with_first_sentences(data: sets.TitleSet) -> pd.DataFrame:
    firsts = [_first_sentence(lines[0], data.name) for lines in Lines.of(data.test).by_review()]
    return data.test.assign(headline=firsts)


def _first_sentence(line: Line, language: str) -> str:
    if language == "Chinese":
        return "".join([token for token in line.tokens if token.isalnum()][:WORDS])
    return " ".join(line.quote(0, len(line.tokens)).split()[:WORDS])


def _figures(name: str, method: str, answered: pd.DataFrame, judge: classifiers.Judge) -> Row:
    """A peer prints no sentiment, so it has no figure that needs one."""
    is_peer = "sentiment" not in answered
    rows = answered.assign(sentiment="positive") if is_peer else answered
    rated = rows[rows["label"].notna()]
    figures = title_figures(rows) | trust_figures(rows)
    return {
        "set": name,
        "method": method,
        **figures,
        **dict.fromkeys(["accuracy", "contradicts"] * is_peer),
        "against_stars": 100 * fmean(judge(list(rated["headline"])) != (rated["label"] == 1)),
        "words": fmean(map(count_words, rows["headline"])),
    }
