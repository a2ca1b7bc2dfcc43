import pytest

import crowdvoice
from crowdvoice import RunFailedError
from crowdvoice.tasks.validation.verdicts import Verdicts
from tests.support import add, configure, contents, make_reviews, published, run_digest, run_stages

pytestmark = pytest.mark.usefixtures("no_pages")

BAD_BATCHES = {
    "text_present": {"text": ["The only text in this batch.", *[" "] * 47]},
    "ratings_on_scale": {"rating": 55},
    "text_varied": {"text": ["Buy followers now!", "buy  followers NOW"] * 24},
}


@pytest.mark.usefixtures("pages")
@pytest.mark.parametrize("check", BAD_BATCHES)
def test_a_bad_batch_is_quarantined_by_name_and_changes_no_table(served, check):
    before = contents(served.insights)
    add(served, make_reviews(seed=1).assign(**BAD_BATCHES[check]))
    run_digest(served)
    [batch] = crowdvoice.status(served.root)["checks"]["quarantined"]
    assert [each["name"] for each in batch["checks"] if not each["passed"]] == [check]
    assert contents(served.insights) == before
    assert "Quarantined" in served.report.read_text()


def test_the_rest_goes_on_and_a_corrected_file_comes_in(served):
    add(served, make_reviews(seed=1).assign(rating=55))
    add(served, make_reviews(seed=2))
    run_digest(served)
    assert len(published(served, "reviews")) == 96
    add(served, make_reviews(seed=1))
    run_digest(served)
    assert len(published(served, "reviews")) == 144


def test_a_looser_limit_releases_a_batch(served):
    add(served, make_reviews(seed=1).assign(rating=55))
    run_stages(served, until="check")
    assert Verdicts.load(served).quarantined
    configure(served, checks={"max_off_scale": 1})
    run_digest(served)
    assert published(served, "reviews")["rating"].isna().sum() == 48


def test_text_alone_and_a_few_stray_rows_pass(workspace):
    add(workspace, {"text": ["Love it", "Love it", "Love it", "", "Too small"]})
    run_stages(workspace, until="check")
    assert [batch.passed for batch in Verdicts.load(workspace).batches] == [True]


def test_a_store_with_no_good_batch_stops_the_run(workspace):
    add(workspace, make_reviews().assign(rating=55))
    with pytest.raises(RunFailedError, match="has_reviews failed"):
        run_digest(workspace)
    assert not workspace.prepared.exists()


def test_one_text_that_drips_in_stops_the_run(workspace):
    for seed in range(3):
        add(workspace, make_reviews(items=1, seed=seed).assign(text="Buy followers now"))
    with pytest.raises(RunFailedError, match=r"text_varied failed .* 18 of 18"):
        run_digest(workspace)


def test_a_damaged_part_is_named_and_restored_from_the_journal(workspace):
    add(workspace, make_reviews())
    run_stages(workspace, until="collect")
    [part] = workspace.raw.glob("reviews/*")
    part.write_bytes(part.read_bytes()[:100])
    with pytest.raises(RunFailedError, match="is damaged"):
        run_stages(workspace, until="check")
    part.unlink()
    run_stages(workspace, until="check")
    assert Verdicts.load(workspace).store_passed
