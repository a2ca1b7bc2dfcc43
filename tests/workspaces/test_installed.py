"""The wheel, outside the checkout: the README's commands, and the sample through real spiders."""

import json
import re
import shutil
import sys
import zipfile
from functools import partial
from pathlib import Path

import httpx
import pytest

from crowdvoice.core.workspace import Workspace
from crowdvoice.models.encoders.pretrained import PINNED
from crowdvoice.tasks.maintenance.dvc_yaml import CODE_FOLDERS
from tests.docs.manual import crowdvoice_commands
from tests.support import make_reviews, published
from tests.workspaces.support import free_port, shrink, started, until

CHECKOUT = Path(__file__).parents[2]
DIGEST_STAGES = ["train@digest", "evaluate@digest", "promote@digest", "score@digest"]
pytestmark = pytest.mark.xdist_group("installed")


@pytest.fixture(scope="module")
def wheel(tmp_path_factory, shell):
    """Built from a copy, since setuptools litters its source and reuses stale litter."""
    source = tmp_path_factory.mktemp("source")
    for folder in CODE_FOLDERS:
        shutil.copytree(CHECKOUT / folder, source / folder, ignore=shutil.ignore_patterns("*.pyc"))
    for name in ("pyproject.toml", "setup.py", "README.md", "LICENSE"):
        shutil.copy(CHECKOUT / name, source)
    shell(source, sys.executable, "-m", "build", "--no-isolation")
    return next(source.glob("dist/*.whl"))


@pytest.fixture(scope="module")
def site(wheel, tmp_path_factory, shell):
    folder = tmp_path_factory.mktemp("site")
    shell(folder, "pip", "install", wheel, "--no-deps", "--no-index", "--target", ".")
    return folder


@pytest.fixture(scope="module")
def first_run(site, tmp_path_factory, shell):
    """The workspace, a shell in it that finds the wheel's code, and what the run printed."""
    workspace = Workspace(tmp_path_factory.mktemp("a work space"))
    here = partial(shell, workspace.root, PYTHONPATH=str(site))
    found = here(sys.executable, "-c", "import crowdvoice.tasks as t; print(t.__file__)")
    assert Path(found.strip()).is_relative_to(site)
    here("crowdvoice", "init", ".", "--sample")
    edit(workspace, 'encoder: "auto"', 'encoder: "word2vec"')
    # The student of points knows too few words for lost luggage to find the planted complaint.
    edit(workspace, '["points"]', '["subjects"]')
    edit(workspace, '"tfidf", "paper"', '"tfidf"')
    edit(workspace, '"consensus", "paper"', '"consensus"')
    edit(workspace, "rounds: 100", "rounds: 3")
    edit(workspace, '"phrase", "paper"', '"phrase"')
    edit(workspace, '"mosaic", "paper"', '"mosaic"')
    edit(workspace, "epochs: null", "epochs: 3")
    return workspace, here, here("crowdvoice", "run")


def edit(workspace, old, new):
    text = workspace.params.read_text()
    assert old in text
    workspace.params.write_text(text.replace(old, new))


def test_the_wheel_holds_every_source_file_under_one_package(wheel):
    expected = {
        f"crowdvoice/{path.relative_to(CHECKOUT).as_posix().removeprefix('crowdvoice/')}"
        for folder in CODE_FOLDERS
        for path in (CHECKOUT / folder).rglob("*.*")
        if "__pycache__" not in path.parts
    }
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == expected


@pytest.mark.long
def test_the_readmes_commands_work_in_an_empty_folder(
    site, shell, tiny_bert, real_reader, tmp_path
):
    """As written, but with a tiny English encoder, a smaller workspace, and a free port."""
    make_reviews(items=2).to_csv(tmp_path / "reviews.csv", index=False)
    variables = {"PYTHONPATH": str(site), "XDG_CACHE_HOME": str(tmp_path / "cache")}
    cached = tmp_path / "hub" / f"models--{PINNED['en'].name.replace('/', '--')}" / "snapshots"
    shutil.copytree(tiny_bert, cached / PINNED["en"].revision)
    (tmp_path / "hub" / real_reader.parents[1].name).symlink_to(real_reader.parents[1])
    variables["HF_HUB_CACHE"] = str(tmp_path / "hub")
    *commands, serve = crowdvoice_commands("README.md")
    printed = {}
    for words in commands:
        printed[words[1]] = shell(tmp_path, *words, **variables)
        if words[1] == "init":
            shrink(Workspace(tmp_path / "shop"), ["digest"])
    assert "Report: " in printed["report"]
    assert "succeeded" in printed["status"]
    for folder in ("report", "shop/data/report"):
        assert "item1" in (tmp_path / folder / "index.html").read_text()

    code = "import crowdvoice as c, sys; print(set(c.run('shop').stages.values()), *sys.modules)"
    states, *imported = shell(tmp_path, sys.executable, "-c", code, **variables).split()
    assert (states, {"prefect", "dvc", "pandas"} & set(imported)) == ("{'fresh'}", set())

    log, port = tmp_path / "serve.log", free_port()
    with started(tmp_path, log, *serve, "--port", port, **variables):
        until(lambda: "next at" in log.read_text(), log)
        assert httpx.get(f"http://127.0.0.1:{port}/api/health").json() is True


def test_the_sample_is_collected_digested_and_reported(first_run):
    workspace, here, printed = first_run
    assert printed.splitlines()[-1] == f"Report: {workspace.report}"
    assert "Traceback" not in printed
    reviews, items = published(workspace, "reviews"), published(workspace, "items")
    assert set(reviews["source"]) == {"amazon", "karaoke", "skytrax"}
    assert set(reviews["language"]) >= {"en", "zh"}
    assert reviews["duplicate_of"].notna().any()
    reviewed = items[items["reviews"] > 0]
    assert list(published(workspace, "digest")["item_id"]) == list(reviewed["item_id"])
    drafts = published(workspace, "suggest").merge(items, on=["domain", "item_id"])
    assert set(drafts.loc[drafts["reviews"] == 0, "item_id"]) == {"work-11", "work-12"}
    curves = json.loads(here("dvc", "plots", "show", "--json"))["data"]
    assert any("losses/digest" in name for name in curves)
    status = json.loads(here("crowdvoice", "status", "--json"))
    assert (status["last_run"]["state"], status["checks"]["quarantined"]) == ("succeeded", [])


def test_the_samples_planted_complaint_is_the_one_thing_that_changed(first_run):
    workspace, *_ = first_run
    changes = published(workspace, "changes")
    rise = changes[changes["item_id"] == "northmere-airways"].iloc[0]
    assert set(changes["theme"]) == {"baggage"}
    assert (rise["direction"], str(rise["after_from"]), rise["after_of"]) == (
        "up",
        "2025-06-01",
        22,
    )
    assert re.search("(Complaints about|Mentions of) baggage", workspace.report.read_text())


@pytest.mark.long
def test_under_dvc_a_digest_setting_reruns_only_digest_and_what_follows(first_run):
    workspace, here, _ = first_run
    edit(workspace, "words: 70", "words: 25")
    edit(workspace, '"lexrank", "paper"', '"lexrank"')
    assert re.findall("Running stage '(.*)'", here("dvc", "repro")) == [*DIGEST_STAGES, "publish"]
    assert published(workspace, "digest")["digest"].str.split().map(len).max() <= 25


@pytest.mark.long
def test_a_mistake_fails_one_capability_untried_again_and_the_rest_is_published(first_run):
    workspace, here, _ = first_run
    ranks = published(workspace, "rank")
    edit(workspace, "vectors: null", "vectors: absent.txt")
    edit(workspace, '"consensus", "length"', '"crh"')
    elsewhere = partial(here.func, workspace.root.parent, **here.keywords)
    printed = elsewhere("crowdvoice", "run", "-w", workspace.root.name, succeeds=False)
    ran = re.findall(r"^(\S+) +(?!up to date)\S", printed, re.M)
    assert {name for name in ran if not name.endswith("rank")} == {"crawl", "publish", "error:"}
    assert "\nerror: train@rank" in printed
    assert "There is no vector file" in printed.splitlines()[-1]
    assert "Traceback" not in printed
    assert "Trying again" not in printed
    assert published(workspace, "rank").equals(ranks)
    assert "rank failed in train" in workspace.report.read_text()
    assert "Rank      current, but retraining failed" in here(
        "crowdvoice", "status", succeeds=False
    )
