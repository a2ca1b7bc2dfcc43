"""A training that fails replaces no champion, stops none from scoring, and is tried again."""

from unittest.mock import Mock

import pytest
import torch
from safetensors import SafetensorError

import crowdvoice
from crowdvoice import CrowdvoiceError, RunFailedError
from crowdvoice.core.errors import TransientError
from crowdvoice.core.files import read_json
from crowdvoice.models.digest.baselines.lexrank import LexRank
from crowdvoice.models.digest.baselines.simple import Lead
from crowdvoice.models.encoders.pretrained import PINNED, Checkpoint
from crowdvoice.models.headline.t5 import method as t5
from crowdvoice.store.tombstones import Tombstones
from crowdvoice.tasks.stages import CAPABILITY_STAGES, must_rerun, run_stage
from crowdvoice.tasks.storage.registry import Registry
from tests.support import add, configure, make_reviews, make_titled, published, run_stages

pytestmark = pytest.mark.usefixtures("no_pages")

STAGES = [("embed", None), *((stage, "digest") for stage in CAPABILITY_STAGES)]
ABSENT = Checkpoint("no/model", "0" * 40)


def run_killing(workspace, victim):
    """As the flow goes on, once a stage has died on every try."""
    run_stages(workspace, until="snapshot")
    for need in ("opinions", "themes"):
        run_stage(workspace, "score", need)
    for stage, name in STAGES:
        run_stage(workspace, stage, name, "Its process died (-9)." if stage == victim else None)
    run_stage(workspace, "publish")


@pytest.mark.usefixtures("pages")
@pytest.mark.parametrize("victim", ["embed", "train", "evaluate", "promote"])
def test_the_champion_scores_new_reviews_and_the_failure_is_told_and_retried(served, victim):
    champion = Registry(served, "digest").champion()
    add(served, make_reviews(items=9, each=2, seed=1))
    with pytest.raises(RunFailedError, match=rf"digest \({victim}: Its process died"):
        run_killing(served, victim)
    assert "item8" in set(published(served, "digest")["item_id"])
    entry = read_json(served.insights / "manifest.json")["capabilities"]["digest"]
    assert (entry["state"], entry["stale"], entry["model"]) == ("failed", False, champion.model_id)
    assert "Not retrained" in served.report.read_text()
    assert "Stale" not in served.report.read_text()
    names = {stage: "@".join(filter(None, [stage, name])) for stage, name in STAGES}
    assert [stage for stage in names if must_rerun(served, names[stage])] == [victim]

    run_killing(served, None)
    assert crowdvoice.status(served.root)["capabilities"]["digest"]["state"] == "done"


@pytest.mark.parametrize("victim", ["train", "promote"])
def test_a_champion_that_may_hold_forgotten_text_does_not_score(served, victim):
    Tombstones(forgettings=1).save(served)
    with pytest.raises(RunFailedError, match="process died"):
        run_killing(served, victim)
    assert not (served.insights / "digest.parquet").exists()


def test_a_champion_that_breaks_a_promise_does_not_score(served, monkeypatch):
    digests = published(served, "digest")
    add(served, make_reviews(seed=1))
    for method in (LexRank, Lead):
        monkeypatch.setattr(method, "pick", lambda self, document: [0, 0])
    with pytest.raises(RunFailedError, match=r"no method is fit to serve.*marked as stale"):
        run_killing(served, None)
    assert published(served, "digest").equals(digests)


def too_large(*_):
    torch.empty(2**60, dtype=torch.uint8)


@pytest.mark.parametrize("step", ["fit", "pick"])
@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (too_large, "ran out of memory"),
        (MemoryError(), "ran out of memory"),
        (torch.OutOfMemoryError("CUDA out of memory."), "ran out of memory"),
        (RuntimeError("CUDA error: unspecified launch failure"), "launch failure"),
        (SafetensorError("I/O error: Disk quota exceeded (os error 122)"), "Disk quota"),
        (ImportError("libtorch.so: failed to map segment"), "failed to map"),
    ],
)
def test_a_fault_of_the_machine_lets_no_baseline_win(served, monkeypatch, step, fault, message):
    monkeypatch.setattr(LexRank, step, Mock(side_effect=fault))
    with pytest.raises(TransientError, match=message):
        run_stage(served, "train" if step == "fit" else "evaluate", "digest")


def test_an_encoder_that_cannot_be_downloaded_displaces_no_champion(served, monkeypatch):
    champion = Registry(served, "themes").champion()
    monkeypatch.setitem(PINNED, "en", ABSENT)
    configure(served, encoder="auto")
    with pytest.raises(TransientError, match=r"download the model no/model .*--encoder word2vec"):
        run_stages(served, capabilities=["themes"])
    assert Registry(served, "themes").champion() == champion


def test_nor_does_a_t5_that_cannot_be(workspace, monkeypatch):
    monkeypatch.setattr(t5, "FLAN_T5", ABSENT)
    configure(workspace, headline={"methods": ["t5"]})
    add(workspace, make_titled(40))
    with pytest.raises(CrowdvoiceError, match=r"download the model no/model .*headline\.t5\.model"):
        run_stages(workspace, capabilities=["headline"])
    assert Registry(workspace, "headline").champion() is None
