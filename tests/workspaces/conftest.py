import subprocess
from pathlib import Path

import pytest

from tests.workspaces.support import environment


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """The longest test of no group goes first. At the end, it would leave the other core idle."""
    for item in items:
        if item.path.parent == Path(__file__).parent:
            item.add_marker("slow")
    items.sort(key=lambda item: item.path.name != "test_faults.py")


@pytest.fixture(scope="session")
def shell():
    """Runs a command as in an activated environment, and returns what it printed."""

    def run(folder, *command, succeeds=True, **variables):
        done = subprocess.run(
            list(map(str, command)),
            cwd=folder,
            env=environment(**variables),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert (done.returncode == 0) == succeeds, done.stdout
        return done.stdout

    return run
