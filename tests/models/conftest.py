import pytest


@pytest.fixture(scope="module")
def short_annealing():
    """The paper's 225,000 steps would take most of a short training's time."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("crowdvoice.models.sentiment.paper.method.STEPS_A_TEMPERATURE", 5)
        yield
