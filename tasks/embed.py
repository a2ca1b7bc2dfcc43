"""embed: skip-gram word vectors and, for a large store, the encoder's students."""

import logging
from functools import partial

from crowdvoice.config.params import Settings
from crowdvoice.core.files import read_json, write_json
from crowdvoice.core.workspace import Workspace
from crowdvoice.models.encoders.choice import settle_encoder
from crowdvoice.models.encoders.distilling import Distillery
from crowdvoice.models.encoders.encoder import FAST
from crowdvoice.models.encoders.student import Student
from crowdvoice.models.encoders.word_vectors import WordVectors, train_vectors
from crowdvoice.models.persistence import load_state, save_state
from crowdvoice.models.state import State
from crowdvoice.models.training.context import Request
from crowdvoice.tasks.execution.job import encoding_cache
from crowdvoice.tasks.execution.mapping import map_pieces
from crowdvoice.tasks.execution.outcome import Outcome
from crowdvoice.tasks.snapshot import read_snapshot
from crowdvoice.tasks.storage.members import Members
from crowdvoice.tasks.storage.registry import serving_encoder

log = logging.getLogger(__name__)

CARD = "encoder.json"
COLUMNS = ["review_id", "domain", "language", "text", "text_hash", "sentences"]


def run(workspace: Workspace, settings: Settings) -> None:
    pipeline, reviews = settings.pipeline, read_snapshot(workspace, COLUMNS)
    stored = Members(workspace).count()
    encoder, students = settle_encoder(pipeline.encoder, stored, serving_encoder(workspace)), {}
    if encoder == FAST:
        cache = None if pipeline.cluster.address else encoding_cache(workspace)
        request = Request(pipeline.embed, device=pipeline.training.device, cache=cache)
        mapper = partial(map_pieces, cluster=pipeline.cluster)
        students = Distillery(pipeline.embed, request, mapper).students(reviews)
    vectors = train_vectors(reviews, pipeline.embed, pipeline.seed)
    state = vectors.state() | State(values={"students": list(students)})
    for language, student in students.items():
        state |= student.state().under(language)
    save_state(state, workspace.embeddings)
    # The teacher reads a language that has no student, so a new one must make training stale.
    write_json(workspace.embeddings / CARD, {"encoder": encoder, "teacher": pipeline.embed.teacher})
    Outcome().save(workspace.embeddings)
    made = [
        f"vectors for {len(vectors.words):,} words",
        *(f"a {x.name}" for x in students.values()),
    ]
    log.info("%s; the encoder is %s", ", ".join(made), encoder)


def load_vectors(workspace: Workspace) -> WordVectors:
    return WordVectors.from_state(load_state(workspace.embeddings))


def load_students(workspace: Workspace) -> dict[str, Student]:
    state = load_state(workspace.embeddings)
    return {each: Student.from_state(state.part(each)) for each in state.values["students"]}


def settled_encoder(workspace: Workspace) -> str:
    """The `encoder` setting, with `auto` as it was settled for this snapshot."""
    return str(read_json(workspace.embeddings / CARD)["encoder"])
