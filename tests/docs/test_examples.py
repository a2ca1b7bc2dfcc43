"""Runs the manual's examples as they are written, page by page."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from ruamel.yaml import YAML

import crowdvoice
from crowdvoice.cli import main
from crowdvoice.core.workspace import Workspace
from crowdvoice.models.training.context import StepBudget
from tests.docs.manual import PAGES, blocks, commands
from tests.support import add, make_complaints, make_opinions, make_titled
from tests.workspaces.support import environment, shrink

pytestmark = pytest.mark.slow
# These need a network, a server or a past that a test cannot make up. Their syntax is checked.
NOT_RUN = re.compile(r"://|\b(fetch|serve|bench|rollback|3f2a9c)\b")
ONE_SHOT_PAGES = [
    "digest",
    "headline",
    "opinions",
    "rank",
    "report",
    "sentiment",
    "suggest",
    "themes",
]
WORKSPACE_PAGES = [
    "importing",
    "operations",
    "reference/tables",
    "runbook",
    "spiders",
    "upkeep",
]
# test_installed.py runs the README's commands.
OTHER_PAGES = ["python", "tutorial"]


def is_run(words):
    is_ours = words[0] == "crowdvoice" or words[:2] == ["python", "-c"]
    return is_ours and not NOT_RUN.search(shlex.join(words))


@pytest.fixture(autouse=True)
def _files(monkeypatch, tmp_path):
    """Those that the pages name."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(main, "set_up_process", lambda: None)
    for name, month in (("reviews", 4), ("may", 5)):
        rows = make_complaints(each=8, month=month).rename(columns={"item_id": "product"})
        rows.assign(country="Canada").to_csv(f"{name}.csv", index=False)
    for name in ("comments", "books", "kitchen"):
        make_opinions(name, 60).to_csv(f"{name}.csv", index=False)
    make_titled(40).to_csv("titled.csv", index=False)
    answers = {"Question": "Why?", "Answer": make_opinions("answers", 10)["text"]}
    pd.DataFrame(answers).to_csv("answers.csv", index=False)
    Path("glove.txt").write_text("excellent 1 0\nawful 0 1\nthe 1 1\nwas 1 2\n")


def follow(name, monkeypatch, capsys, use_settings=None):
    """Does what the page shows, in its order. Returns what was printed."""
    page, printed = f"docs/{name}.md", []
    for language, block in blocks(page):
        if language == "python" and not NOT_RUN.search(block):
            exec(block, {})
        elif language == "csv":
            Path("works.csv").write_text(block)
        elif language == "yaml" and block.startswith("themes:"):
            Path("corrections.yaml").write_text(block)
        elif language == "yaml" and use_settings:
            use_settings(YAML(typ="safe").load(block))
        elif language == "sh":
            printed += [run(words, monkeypatch) for words in filter(is_run, commands(block))]
    return "".join(printed) + capsys.readouterr().out


def run(words, monkeypatch):
    if words[0] == "python":
        return subprocess.check_output([sys.executable, *words[1:]], env=environment(), text=True)
    monkeypatch.setattr(sys, "argv", words)
    with pytest.raises(SystemExit) as ended:
        main.main()
    assert not ended.value.code, shlex.join(words)
    return ""


def test_no_page_with_an_example_is_left_out():
    def has_example(page):
        return any(
            (language == "python" and not NOT_RUN.search(block))
            or (language == "sh" and any(map(is_run, commands(block))))
            for language, block in blocks(page)
        )

    listed = {f"docs/{name}.md" for name in (*ONE_SHOT_PAGES, *WORKSPACE_PAGES, *OTHER_PAGES)}
    assert {page for page in PAGES if page.startswith("docs/") and has_example(page)} == listed


@pytest.mark.usefixtures("tiny_critics")
@pytest.mark.parametrize("name", ONE_SHOT_PAGES)
def test_the_examples_that_need_no_workspace(name, monkeypatch, capsys):
    """With the encoder that needs no download, and two steps of each training."""
    monkeypatch.setattr("crowdvoice.api.fitter.settle_encoder", lambda *_: "word2vec")
    monkeypatch.setattr("crowdvoice.api.fitter.StepBudget", lambda _: StepBudget(2))
    # The page on suggested comments also imports a list of works.
    Path("params.yaml").write_text("{}")
    Path("dvc.yaml").write_text("stages: {}")
    assert re.search("Wrote|Report:", follow(name, monkeypatch, capsys))


@pytest.mark.long
@pytest.mark.parametrize("name", WORKSPACE_PAGES)
def test_the_examples_in_a_workspace(name, monkeypatch, capsys):
    workspace = Workspace(crowdvoice.init("."))
    shrink(workspace, ["themes"])
    add(workspace, make_complaints(month=3).replace("person ads player 3 0", "Their Name"))
    crowdvoice.run(".")
    assert follow(name, monkeypatch, capsys)


@pytest.mark.long
@pytest.mark.usefixtures("real_reader")
def test_the_python_page(monkeypatch, capsys):
    assert follow("python", monkeypatch, capsys).splitlines()[-1] == "True"


@pytest.mark.long
@pytest.mark.usefixtures("real_reader")
def test_the_tutorial_ends_with_the_problems_in_a_database(monkeypatch, capsys):
    def use_settings(sections):
        yaml, path = YAML(), Path("shop/params.yaml")
        yaml.dump({**yaml.load(path), **sections}, path)

    printed = follow("tutorial", monkeypatch, capsys, use_settings)
    problems = pd.read_sql("crowdvoice_points", "sqlite:///shop/insights.db")["point"]
    assert problems.str.contains("ads").any()
    assert any(problem in printed for problem in problems)
