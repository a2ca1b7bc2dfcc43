from unittest.mock import Mock

import numpy as np
import pytest

import crowdvoice
from crowdvoice import RunFailedError
from crowdvoice.core.files import read_json, write_json
from crowdvoice.models import persistence as storage
from crowdvoice.models.digest.baselines.lexrank import LexRank
from crowdvoice.models.digest.baselines.simple import Centroid
from crowdvoice.models.digest.capability import Digest
from crowdvoice.models.encoders.hub import DownloadError
from crowdvoice.models.encoders.pretrained import ChangedFolderError
from crowdvoice.tasks.stages import run_stage, stage_outcome
from crowdvoice.tasks.storage.registry import Registry
from tests.support import add, configure, contents, make_reviews, published, run_digest, run_stages

pytestmark = pytest.mark.usefixtures("no_pages")


def decision(workspace):
    return Registry(workspace, "digest").latest()


def test_a_less_preferred_method_leaves_the_champion_and_the_digests(served):
    champion, digests = decision(served).champion, published(served, "digest")
    configure(served, digest={"methods": ["random"]})
    run_digest(served)
    assert (champion.method, decision(served).champion) == ("lexrank", champion)
    assert "random" in decision(served).refusals
    assert published(served, "digest").equals(digests)


def test_a_retrained_model_that_is_worse_does_not_replace_the_champion(workspace, monkeypatch):
    configure(workspace, digest={"methods": ["centroid"]})
    add(workspace, make_reviews(items=30))
    run_digest(workspace)
    champion, digests = decision(workspace).champion, published(workspace, "digest")

    # The retrained model has 12 dimensions, and picks the least central sentences.
    pick = Centroid.pick

    def badly(self, document):
        if self.space.dimensions == 16:
            return pick(self, document)
        return [int(np.argmin(self.space.encode(document).relevance))]

    monkeypatch.setattr(Centroid, "pick", badly)
    configure(workspace, digest={"methods": ["centroid"]}, embed={"dimensions": 12})
    run_digest(workspace)
    latest = decision(workspace)
    assert (champion.method, latest.champion.model_id) == ("centroid", champion.model_id)
    assert latest.candidates[0].score < latest.previous.score == champion.score
    assert published(workspace, "digest").equals(digests)


def test_a_method_that_breaks_a_promise_or_crashes_loses_alone(workspace, monkeypatch):
    monkeypatch.setattr(LexRank, "pick", lambda self, document: [0, 0])
    monkeypatch.setattr(Centroid, "fit", lambda *arguments: 1 / 0)
    configure(workspace, digest={"methods": ["lexrank", "centroid"]})
    add(workspace, make_reviews())
    run_digest(workspace)
    latest = decision(workspace)
    assert latest.refusals["lexrank"] == "a sentence quoted twice"
    assert "ZeroDivisionError" in latest.refusals["centroid"]
    assert (latest.champion.method, "baseline serves" in latest.reason) == ("lead", True)


@pytest.mark.usefixtures("pages")
def test_a_named_champion_serves_and_a_short_budget_is_marked(served):
    configure(served, digest={"champion": "paper"}, training={"max_steps": 5})
    run_digest(served)
    standing = crowdvoice.status(served.root)["capabilities"]["digest"]
    assert standing["champion"] == "paper"
    assert [row["method"] for row in standing["leaderboard"] if row["cut_short"]] == ["paper"]
    assert "cut short at 5 steps" in served.report.with_stem("health").read_text()


@pytest.mark.parametrize(
    ("digest", "has_references", "steps"),
    [
        ({"methods": ["paper", "lexrank"]}, False, 3),
        ({"methods": ["paper", "lexrank"]}, True, 17),
        ({"methods": ["paper"]}, False, 17),
        ({"methods": ["lexrank"], "champion": "paper"}, False, 17),
    ],
    ids=["outranked", "the score decides", "the first", "named"],
)
def test_only_a_method_that_can_serve_is_trained_in_full(
    served, monkeypatch, digest, has_references, steps
):
    monkeypatch.setattr(Digest, "has_references", lambda self, held_out: has_references)
    configure(served, digest={**digest, "paper": {"rounds": 1}}, training={"trial_steps": 3})
    for stage in ("train", "evaluate", "promote"):
        run_stage(served, stage, "digest")
    (entry,) = (each for each in decision(served).candidates if each.method == "paper")
    assert (entry.steps, entry.cut_short, entry.score is not None) == (steps, False, True)
    assert ("a short trial" in decision(served).refusals.get("paper", "")) == (steps == 3)


def test_candidates_with_no_list_of_trials_are_evaluated(served):
    path = served.candidates("digest") / "attempts.json"
    write_json(path, {name: read_json(path)[name] for name in ("errors", "forgettings")})
    run_stage(served, "evaluate", "digest")
    assert stage_outcome(served, "evaluate@digest").state == "done"


def test_a_champion_of_another_tokeniser_is_replaced(served, monkeypatch):
    old = decision(served).champion.model_id
    monkeypatch.setattr(storage, "TOKENISER_VERSION", 99)
    run_digest(served)
    assert decision(served).champion.model_id != old
    assert "another release" in decision(served).previous.faults[0]


def test_a_champion_whose_weights_are_gone_gives_way_unless_they_may_be_back(served, monkeypatch):
    monkeypatch.setattr(LexRank, "restore", Mock(side_effect=DownloadError("no hub")))
    configure(served, digest={"methods": ["lead"]})
    run_stages(served, until="evaluate", capabilities=["digest"])
    with pytest.raises(DownloadError):
        run_stage(served, "promote", "digest")
    assert decision(served).champion.method == "lexrank"
    monkeypatch.setattr(LexRank, "restore", Mock(side_effect=ChangedFolderError("no weights")))
    run_digest(served)
    assert decision(served).previous.faults == ["no weights"]
    assert decision(served).champion.method == "lead"


def test_nothing_is_promoted_until_the_store_has_passed_its_checks(served):
    (served.checks / "batches.json").unlink()
    with pytest.raises(RunFailedError, match="not passed its checks"):
        run_stage(served, "promote", "digest")


def test_a_new_encoder_setting_takes_effect_whatever_the_score(served, tiny_bert):
    configure(served, encoder=str(tiny_bert))
    run_stages(served)
    latest = Registry(served, "themes").latest()
    assert latest.previous.faults == ["was trained with the encoder word2vec"]
    assert latest.champion.model_id != latest.previous.model_id


def test_a_new_teacher_makes_training_stale_though_it_has_no_student(served):
    made = []
    for teacher in ("one", "another"):
        configure(served, encoder="fast", embed={"teacher": teacher})
        run_stage(served, "embed")
        made.append(contents(served.embeddings))
    assert made[0] != made[1]
