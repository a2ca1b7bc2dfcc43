"""The order of a run's stages."""

from crowdvoice.flows.plan import chain_lengths


def test_a_stage_is_as_urgent_as_the_longest_chain_that_waits_for_it():
    plan = {
        "prepare": [],
        "rank": ["prepare"],
        "opinions": ["prepare"],
        "themes": ["opinions", "prepare"],
        "publish": ["rank", "themes", "prepare"],
    }
    lengths = {"prepare": 3, "opinions": 2, "rank": 1, "themes": 1, "publish": 0}
    assert chain_lengths(plan) == lengths
