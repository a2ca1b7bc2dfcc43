from pathlib import Path

import pytest
from hypothesis import settings

from crowdvoice.core.workspace import Workspace

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture
def shared():
    """The folder of real data and pages beside the checkout. Tests that need it skip without it."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("no reference data beside the checkout")
    return folder


@pytest.fixture
def workspace(tmp_path):
    """A workspace with default settings and no git or DVC: enough for the store and the stages."""
    root = tmp_path / "workspace"
    root.mkdir()
    (root / "params.yaml").write_text("{}\n")
    (root / "dvc.yaml").write_text("stages: {}\n")
    return Workspace.open(root)
