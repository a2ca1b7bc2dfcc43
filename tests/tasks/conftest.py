import shutil

import pytest

from crowdvoice.core.workspace import Workspace
from tests.support import add, configure, make_reviews, run_stages


@pytest.fixture(scope="session")
def published_once(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("published"))
    workspace.graph.write_text("stages: {}\n")
    configure(workspace)
    add(workspace, make_reviews())
    run_stages(workspace)
    return workspace


@pytest.fixture
def served(published_once, workspace):
    """A workspace that has published once."""
    shutil.copytree(published_once.root, workspace.root, dirs_exist_ok=True)
    return workspace


@pytest.fixture
def no_pages(request, monkeypatch):
    """The report is half of a small run's time. A test that reads it asks for `pages`."""
    if "pages" not in request.fixturenames:
        monkeypatch.setattr("crowdvoice.tasks.publish.write_pages", lambda *arguments: None)


@pytest.fixture
def pages():
    """Overrules `no_pages`."""
