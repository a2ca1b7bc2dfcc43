"""Small generated reviews, and the pipeline run in this process with quick settings."""

import json
import random
import weakref
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import pandas as pd
import pyarrow.parquet as pq

import crowdvoice
from crowdvoice.config.stages import EmbedSettings, ReportSettings
from crowdvoice.core.database import Database
from crowdvoice.core.parquet import to_frame
from crowdvoice.core.preparation import prepare_reviews
from crowdvoice.models.catalogue import CAPABILITIES
from crowdvoice.models.encoders.word_vectors import train_vectors
from crowdvoice.models.model import fit_model, separate_labelled
from crowdvoice.models.needs import with_needs
from crowdvoice.models.training.context import Context, Request, StepBudget
from crowdvoice.report.insights import Insights
from crowdvoice.tasks.stages import CAPABILITY_STAGES, run_stage

ENGLISH = {
    "subjects": ["battery", "screen", "strap", "speaker", "charger", "manual", "case", "button"],
    "opinions": ["excellent", "sturdy", "awful", "flimsy", "ordinary", "wonderful", "noisy"],
    "shape": "The {subject} felt {opinion} after {days} days of use. ",
}
CHINESE = {
    "subjects": ["电池", "屏幕", "包装", "声音", "物流", "客服", "价格", "做工"],
    "opinions": ["优秀", "结实", "糟糕", "粗糙", "普通", "完美", "失望"],
    "shape": "用了{days}天以后，这个{subject}让人感觉非常{opinion}。",
}
QUICK = {
    "encoder": "word2vec",
    "embed": {"dimensions": 16, "epochs": 2},
    "digest": {"methods": ["lexrank", "lead"], "words": 30},
    "headline": {"methods": ["lead"]},
    "suggest": {"methods": ["stock"]},
    "rank": {"methods": ["consensus"]},
    "themes": {"methods": ["subjects"]},
    "sentiment": {"methods": ["lexicon"]},
}


def make_reviews(items=8, each=6, seed=0, domain="gadgets", words=ENGLISH):
    """Most of an item's sentences are about its own subject, so a good digest can find it."""
    draw = random.Random(f"{seed} {domain}")
    rows = []
    for item in range(items):
        own = words["subjects"][item % len(words["subjects"])]
        for number in range(each):
            text = "".join(
                words["shape"].format(
                    subject=subject,
                    opinion=draw.choice(words["opinions"]),
                    days=draw.randrange(2, 900),
                )
                for subject in (draw.choice(words["subjects"]), own, own)
            )
            rows.append(
                {
                    "review_id": f"{domain}-{seed}-{item}-{number}",
                    "domain": domain,
                    "item_id": f"item{item}",
                    "author": f"author {draw.randrange(1000)}",
                    "text": text.strip(),
                    "rating": draw.randint(1, 5),
                    "date": f"2024-{draw.randint(1, 12):02}-{draw.randint(1, 28):02}",
                }
            )
    return pd.DataFrame(rows)


POINTS = {
    "ads": [
        "There are too many ads",
        "An ad after every song",
        "The ads never stop",
        "Far too many adverts",
    ],
    "crash": [
        "The app keeps crashing",
        "It crashes all the time",
        "Constant crashes",
        "The app crashes on launch",
    ],
    "price": [
        "It is too expensive",
        "The price is far too high",
        "Way overpriced",
        "It costs too much",
    ],
    "easy": [
        "It is easy to use",
        "Very simple to use",
        "So easy to navigate",
        "Really easy to learn",
    ],
    "login": [
        "I cannot log in",
        "The login never works",
        "Unable to sign in",
        "It will not let me log in",
    ],
}


def make_complaints(points=("ads", "crash", "price", "easy"), each=20, month=5, item="player"):
    """Reviews that make one of the `POINTS`, which their ids name, and then give a bare verdict."""
    rows = [
        {
            "review_id": f"{point} {item} {month} {number}",
            "item_id": item,
            "author": f"person {point} {item} {month} {number}",
            "text": f"{POINTS[point][number % 4]}. {'Great' if point == 'easy' else 'Terrible'}"
            + "!" * number,
            "rating": {"easy": 5, "price": 3}.get(point, 1) + number % 2 * (point != "easy"),
            "date": f"2024-{month:02}-{number % 28 + 1:02}",
        }
        for point in points
        for number in range(each)
    ]
    return pd.DataFrame(rows).assign(domain="apps", rating_max=5, language="en")


def make_opinions(domain, count, positive_share=0.5, seed=0, extra=((), ())):
    """Reviews whose rating follows their words. `extra` is the domain's own praise and blame."""
    draw = random.Random(f"{seed} {domain}")
    praise = ["excellent", "wonderful", "great", "lovely", *extra[0]]
    blame = ["awful", "terrible", "useless", "horrible", *extra[1]]
    rows = []
    for number in range(count):
        is_positive = number < positive_share * count
        words = [
            draw.choice(praise if (draw.random() < 0.9) == is_positive else blame) for _ in "abc"
        ]
        nouns = [f"{domain}{draw.randrange(12)}" for _ in words]
        text = " ".join(f"The {n} was {w}." for n, w in zip(nouns, words, strict=True))
        rows.append({"domain": domain, "text": text, "rating": 5 if is_positive else 1})
    return pd.DataFrame(rows).assign(rating_max=5)


def make_titled(count, seed=0):
    """A review's title is the verdict in its second sentence, whose subject is a rare word."""
    draw = random.Random(seed)
    rows = []
    for number in range(count):
        is_positive = draw.random() < 0.5
        verdict = draw.choice(["great", "lovely"] if is_positive else ["awful", "useless"])
        subject = "".join(draw.choices("bcdfghklmnprtvz", k=6))
        day, place = draw.choice(["Monday", "Friday"]), draw.choice(["shop", "market", "mall"])
        text = f"I went to the {place} on {day}. It is a {verdict} {subject}. Order {number} came."
        title, rating = f"{verdict.capitalize()} {subject}", 5 if is_positive else 1
        rows.append({"title": title, "text": text, "rating": rating, "language": "en"})
    return pd.DataFrame(rows).assign(rating_max=5)


def make_comments(works=6, each=10, seed=0):
    """Short comments on works of every grade. Each song has a subject, and each grade its words."""
    draw = random.Random(seed)
    opinions = {
        1: ["weak", "messy", "dull", "poor"],
        2: ["okay", "average", "decent", "uneven"],
        3: ["lovely", "great", "wonderful", "beautiful"],
    }
    rows = []
    for work in range(works):
        grade, song = work % 3 + 1, ["chorus", "guitar"][work // 3 % 2]
        for _ in range(each):
            first, second = draw.sample(opinions[grade], 2)
            other, how = draw.choice(["tone", "timing", "pitch"]), draw.choice(["very", "quite"])
            text = f"The {song} is {first}. The {other} is {how} {second}."
            row = {"item_id": f"work{work}", "singer": f"singer-{work}", "song": f"{song} song"}
            rows.append(row | {"grade": grade, "text": text, "language": "en", "domain": "songs"})
    return pd.DataFrame(rows)


def prepared(rows):
    return prepare_reviews(crowdvoice.read(pd.DataFrame(rows)))


def context_of(steps, progress=None):
    """For a training loop on its own."""
    return Context(Request(None, device="cpu"), None, 0, StepBudget(steps), progress=progress)


def fit(capability, method, rows, seed=0, steps=20, options=None, encoder="word2vec", **settings):
    """A fitted model, and the request to predict with."""
    request = Request(capability.Settings(**(options or {})), device="cpu")
    small = EmbedSettings(dimensions=16, epochs=2)
    vectors = cache(lambda: train_vectors(rows, small, seed))
    context = Context(request, vectors, seed, StepBudget(steps), encoder)
    context = with_needs(capability, rows, context)
    chosen = capability.method_class(method).Settings(**settings)
    return fit_model(
        capability, method, *separate_labelled(capability, rows), context, chosen
    ), context.request


def informed(capability, rows, request):
    """The request, with the tables that the capability needs for these rows."""
    return with_needs(capability, rows, Context(request, None, 0, StepBudget(0))).request


def configure(workspace, **sections):
    merged = {
        name: {**QUICK.get(name, {}), **value} if isinstance(value, dict) else value
        for name, value in sections.items()
    }
    workspace.params.write_text(json.dumps({"seed": 0, **QUICK, **merged}))


def add(workspace, rows):
    return crowdvoice.import_files(pd.DataFrame(rows), workspace.root, rating_max=5)


def with_their_needs(capabilities):
    wanted = {*capabilities, *(need for name in capabilities for need in CAPABILITIES[name].needs)}
    return [name for name in CAPABILITIES if name in wanted]


def run_stages(workspace, until="publish", capabilities=CAPABILITIES):
    shared = [(stage, None) for stage in ("collect", "check", "prepare", "snapshot", "embed")]
    own = [(stage, name) for name in with_their_needs(capabilities) for stage in CAPABILITY_STAGES]
    for stage, capability in [*shared, *own, ("publish", None)]:
        run_stage(workspace, stage, capability)
        if stage == until and capability in (None, *capabilities):
            return


def run_digest(workspace):
    """For tests of what all capabilities share."""
    run_stages(workspace, capabilities=["digest"])


def refresh(workspace, publishes=True):
    run_stages(workspace, until="snapshot")
    for name in CAPABILITIES:
        run_stage(workspace, "score", name)
    if publishes:
        run_stage(workspace, "publish")


def published(workspace, table):
    return to_frame(
        pq.read_table(workspace.insights / f"{table}.parquet").replace_schema_metadata()
    )


def new_database():
    folder = TemporaryDirectory(prefix="crowdvoice-")
    database = Database(duckdb.connect(config={"threads": 1}), Path(folder.name))
    weakref.finalize(database, folder.cleanup)
    return database


def insights_of(report, **settings):
    return Insights(report.parent / "tables", ReportSettings(**settings), new_database())


def holders_of(text, folder):
    """The files under a folder that hold a text, Parquet's compressed pages included."""

    def holds(path, data):
        rows = str(pq.read_table(path).to_pylist()) if data.startswith(b"PAR1") else ""
        return text in rows or text.encode() in data

    found = contents(folder).items()
    return [path.relative_to(folder).as_posix() for path, data in found if holds(path, data)]


def contents(*folders):
    files = [path for folder in folders for path in folder.rglob("*") if path.is_file()]
    return {path: path.read_bytes() for path in files}


def unordered(value):
    """YAML with its lists sorted, since DVC ignores their order."""
    if isinstance(value, dict):
        return {key: unordered(each) for key, each in value.items()}
    return sorted(map(unordered, value), key=str) if isinstance(value, list) else value
