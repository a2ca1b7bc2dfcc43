import pytest

import crowdvoice
from crowdvoice import UserError
from crowdvoice.tasks.stages import run_stage
from crowdvoice.tasks.storage import registry
from crowdvoice.tasks.storage.registry import Registry
from tests.support import add, configure, make_reviews, published, run_digest

pytestmark = pytest.mark.usefixtures("no_pages")


def run_with(workspace, methods, **sections):
    configure(workspace, digest={"methods": methods, **sections.pop("digest", {})}, **sections)
    run_digest(workspace)
    return crowdvoice.status(workspace.root)["capabilities"]["digest"]["model"]


@pytest.fixture(autouse=True)
def _reviews(workspace):
    add(workspace, make_reviews())


@pytest.mark.long
def test_the_previous_champion_serves_through_a_retraining_until_it_is_released(workspace):
    first, digests = run_with(workspace, ["lead"]), published(workspace, "digest")
    with pytest.raises(UserError, match="no champion from before lead"):
        crowdvoice.rollback("digest", workspace.root)
    assert run_with(workspace, ["lexrank"]).startswith("lexrank")
    assert not published(workspace, "digest").equals(digests)

    assert crowdvoice.rollback("digest", workspace.root) == first
    standing = crowdvoice.status(workspace.root)["capabilities"]["digest"]
    assert (standing["model"], standing["is_held"]) == (first, True)
    add(workspace, make_reviews(items=1, domain="toys"))
    assert run_with(workspace, ["lexrank"]) == first
    assert published(workspace, "digest")[:8].equals(digests)

    crowdvoice.rollback("digest", workspace.root, release=True)
    assert run_with(workspace, ["lexrank"]).startswith("lexrank")


@pytest.mark.long
def test_each_rollback_goes_one_further_back_among_the_models_kept(workspace, monkeypatch):
    monkeypatch.setattr(registry, "MODELS_KEPT", 3)
    methods = "lead", "random", "lexrank", "centroid"
    models = [run_with(workspace, [name], digest={"champion": name}) for name in methods]
    assert crowdvoice.rollback("digest", workspace.root) == models[2]
    run_stage(workspace, "promote", "digest")
    assert crowdvoice.rollback("digest", workspace.root) == models[1]
    with pytest.raises(UserError, match="no champion from before"):
        crowdvoice.rollback("digest", workspace.root)
    assert not (workspace.registry("digest") / "models" / models[0]).exists()


def test_promoting_the_same_candidates_again_decides_nothing(workspace):
    run_with(workspace, ["lexrank"])
    run_stage(workspace, "promote", "digest")
    assert len(Registry(workspace, "digest").decisions()) == 1
