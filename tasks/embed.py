"""embed: skip-gram word vectors, trained on the snapshot."""

import logging

from crowdvoice.core.workspace import Workspace
from crowdvoice.models.storage import load_state, save_state
from crowdvoice.models.vectors import WordVectors, train_vectors
from crowdvoice.tasks.settings import Settings
from crowdvoice.tasks.snapshot import read_snapshot

log = logging.getLogger(__name__)


def run(workspace: Workspace, settings: Settings) -> None:
    reviews = read_snapshot(workspace, ["review_id", "text_hash", "sentences"])
    vectors = train_vectors(reviews, settings.pipeline.embed, settings.pipeline.seed)
    save_state(vectors.state(), workspace.embeddings)
    log.info("%s", f"vectors for {len(vectors.words):,} words")


def load_vectors(workspace: Workspace) -> WordVectors:
    return WordVectors.from_state(load_state(workspace.embeddings))
