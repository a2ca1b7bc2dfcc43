import pytest

from tests.support import add, configure, make_reviews, run_stages


@pytest.fixture
def served(workspace):
    """A workspace that has published once."""
    configure(workspace)
    add(workspace, make_reviews())
    run_stages(workspace)
    return workspace
