import hashlib
from functools import partial
from http.server import SimpleHTTPRequestHandler

import pytest
from typer.testing import CliRunner

import crowdvoice
from crowdvoice import UserError
from crowdvoice.cli.app import app
from crowdvoice.datasets import catalog
from crowdvoice.sample.server import serve
from crowdvoice.store.journal import Store

CONTENT = b"text,stars\nBoils fast,5\nLeaks,1\n"
NAME = "amazon-devices"


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A catalog of one file, in the mirror `tmp_path/mirror` and served from it on loopback."""
    path = tmp_path / "mirror" / NAME / "kettle.csv"
    path.parent.mkdir(parents=True)
    path.write_bytes(CONTENT)
    with serve(partial(SimpleHTTPRequestHandler, directory=path.parent)) as origin:
        url = f"{origin}/{path.name}"
        pinned = catalog.PinnedFile(url, hashlib.sha256(CONTENT).hexdigest(), len(CONTENT))
        data_set = catalog.DataSet("Made up.", "Free to use.", {path.name: pinned})
        monkeypatch.setattr(catalog, "catalog", lambda: {NAME: data_set})
        monkeypatch.setattr(catalog.pooch, "os_cache", lambda _: tmp_path / "cache")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield path


def test_a_set_is_downloaded_once_and_imported_once(served, workspace):
    [first] = crowdvoice.fetch(NAME, workspace.root)
    served.unlink()
    [second] = crowdvoice.fetch(NAME, workspace.root)
    assert (first.added, first.items, second.known) == (2, {"devices": ["kettle"]}, 2)


@pytest.mark.parametrize("mirrored", [False, True])
def test_a_changed_or_missing_file_imports_nothing(served, workspace, mirrored):
    mirror = served.parents[1] if mirrored else None
    served.write_bytes(CONTENT + b"Forged,5\n")
    with pytest.raises(UserError, match="SHA-256"):
        crowdvoice.fetch(NAME, workspace.root, mirror)
    served.unlink()
    with pytest.raises(UserError, match="--mirror"):
        crowdvoice.fetch(NAME, workspace.root, mirror)
    assert not Store(workspace).parts()


@pytest.mark.slow
def test_the_command_makes_a_workspace_where_there_is_none(served, tmp_path):
    flags = ["-w", str(tmp_path / "new"), "--mirror", str(served.parents[1])]
    result = CliRunner().invoke(app, ["fetch", NAME, *flags], catch_exceptions=False)
    assert "2 read, 2 added" in result.output
    assert (tmp_path / "new" / "dvc.yaml").is_file()


def test_a_workspace_under_the_home_folder_is_found(served, workspace, monkeypatch):
    monkeypatch.setenv("HOME", str(workspace.root.parent))
    [report] = crowdvoice.fetch(NAME, f"~/{workspace.root.name}", served.parents[1])
    assert report.added == 2


def test_a_mistyped_name_gets_the_nearest_and_makes_no_folder(tmp_path):
    with pytest.raises(UserError, match="Did you mean 'skytrax'"):
        crowdvoice.fetch("skytrack", tmp_path / "new")
    assert not (tmp_path / "new").exists()
