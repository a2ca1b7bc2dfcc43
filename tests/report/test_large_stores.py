"""A store that is too large to hold at once."""

import json
import shutil
from functools import partial

import pandas as pd
import pytest

from crowdvoice.report import shards
from crowdvoice.report.health import Accounts, Health
from crowdvoice.report.site import write_pages
from crowdvoice.tasks.execution.processes import map_in_processes
from tests.report.partitions import cut_up
from tests.support import insights_of

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("report")]


def write(report, folder, spread=None):
    insights = insights_of(report)
    folder.mkdir(exist_ok=True)
    write_pages(folder, insights, Health(Accounts(insights, [], []), []), spread)
    return insights


def script(path):
    return json.loads(path.read_text().partition("=")[2].rstrip(";\n"))


def test_nothing_in_the_report_depends_on_the_partitions(apps, tmp_path, monkeypatch):
    monkeypatch.setattr(shards, "ROWS_A_SHARD", 70)
    whole = write(apps, tmp_path / "whole")
    cut_up(shutil.copytree(apps.with_name("tables"), tmp_path / "tables"), 140)
    cut = write(tmp_path / "index.html", tmp_path / "cut")
    assert len(cut.published.places) > 2
    pd.testing.assert_frame_equal(cut.points, whole.points, check_categorical=False)
    changes = cut.trends.changes
    assert len(changes)
    pd.testing.assert_frame_equal(changes, whole.trends.changes)
    for path in (x for kind in ("html", "js") for x in (tmp_path / "whole").rglob(f"*.{kind}")):
        other = tmp_path / "cut" / path.relative_to(tmp_path / "whole")
        assert other.read_text() == path.read_text(), path.name


def test_another_process_writes_the_same_pages(apps, tmp_path):
    write(apps, tmp_path / "here")
    write(apps, tmp_path / "there", partial(map_in_processes, processes=1))
    here, there = (
        {x.name: x.read_text() for x in (tmp_path / name / "items").iterdir()}
        for name in ("here", "there")
    )
    assert here and there == here


def test_the_browser_of_a_huge_store_holds_the_newest_and_says_so(apps, tmp_path, monkeypatch):
    monkeypatch.setattr(shards, "BROWSED", 50)
    count = write(apps, tmp_path).count
    held = 50 + count % 5
    reviews = pd.read_parquet(apps.parent / "tables" / "reviews.parquet")
    distinct = reviews[reviews["duplicate_of"].isna()]
    newest = distinct.sort_values(["posted_at", "review_id"], ascending=False)[:held]
    shard = script(tmp_path / "data" / "0.js")
    assert dict(zip(shard["id"], shard["text"], strict=True)) == dict(
        zip(newest["review_id"], newest["text"], strict=True)
    )
    for name in ("reviews.html", "compare.html"):
        assert f"only the newest {held} of the {count:,} reviews" in (tmp_path / name).read_text()
        assert "only the newest" not in apps.with_name(name).read_text()
