"""A capability that the stages have never heard of: per review, labelled, and needing another."""

from typing import ClassVar

import pandas as pd
import pyarrow as pa
import pytest

import crowdvoice
from crowdvoice.config.params import read_yaml
from crowdvoice.config.params_file import add_missing_sections
from crowdvoice.models.catalogue import CAPABILITIES
from crowdvoice.models.interface import Capability, CapabilitySettings, Measurement, Method
from tests.support import add, configure, make_reviews, published, run_stages


class Never(Method):
    def predict(self, reviews, request):
        return pd.DataFrame({"review_id": reviews["review_id"], "liked": False, "quoted": False})


class Keyword(Method):
    def predict(self, reviews, request):
        assert "label" not in reviews
        spans = request.upstream["digest"]["sentences"].explode()
        quoted = reviews["review_id"].isin([span["review_id"] for span in spans])
        return reviews.assign(liked=reviews["text"].str.contains("excellent"), quoted=quoted)


class LikedSettings(CapabilitySettings):
    """Whether a review is positive."""

    methods: list[str] = ["never", "keyword"]  # noqa: RUF012


class Liked(Capability):
    name, unit, baseline, measure_name = "liked", "review", "never", "accuracy"
    columns, targets, needs = ("review_id", "text"), ("label",), ("digest",)
    schema = pa.schema({"review_id": pa.string(), "liked": pa.bool_(), "quoted": pa.bool_()})
    Settings = LikedSettings
    methods: ClassVar = {"never": f"{__name__}:Never", "keyword": f"{__name__}:Keyword"}

    def has_references(self, held_out):
        return True

    def measure(self, predict, held_out):
        joined = held_out.merge(predict(held_out), on="review_id")
        accuracy = float((joined["liked"] == (joined["label"] == 1)).mean())
        return Measurement(accuracy, {}, len(joined))

    def find_faults(self, reviews, output, options):
        return [] if len(output) == len(reviews) else ["not a row for each review"]

    def why_unsupported(self, reviews, request):
        return "no review has a label" if reviews["label"].isna().all() else None


@pytest.fixture(autouse=True)
def _registered(monkeypatch, workspace):
    monkeypatch.setitem(CAPABILITIES, "liked", Liked())
    configure(workspace)


def rated(rows):
    return rows.assign(rating=rows["text"].str.contains("excellent").map({True: 5, False: 1}))


def test_it_is_published_and_follows_what_it_needs(workspace):
    add(workspace, rated(make_reviews(items=12)))
    for words in (30, 10):
        configure(workspace, digest={"words": words})
        run_stages(workspace)
        liked = published(workspace, "liked")
        spans = published(workspace, "digest")["sentences"].explode()
        assert len(liked) == 72
        assert set(liked["review_id"][liked["quoted"]]) == {span["review_id"] for span in spans}
    assert crowdvoice.status(workspace.root)["capabilities"]["liked"]["champion"] == "keyword"


def test_data_that_cannot_support_it_skips_it_and_the_run_succeeds(workspace):
    add(workspace, make_reviews().drop(columns="rating"))
    run_stages(workspace)
    assert not (workspace.insights / "liked.parquet").exists()
    assert (
        "Skipped in train: no review has a label"
        in workspace.report.with_stem("health").read_text()
    )


def test_an_older_params_file_gains_its_section_and_keeps_its_own_lines(workspace):
    workspace.params.write_text("seed: 7  # mine")
    add_missing_sections(workspace.params)
    assert workspace.params.read_text().startswith("seed: 7  # mine\n")
    assert read_yaml(workspace.params)["liked"]["methods"] == ["never", "keyword"]
