from crowdvoice.flows.plan import KnownFresh, chain_lengths

PLAN = {
    "prepare": [],
    "rank": ["prepare"],
    "opinions": ["prepare"],
    "themes": ["opinions", "prepare"],
    "publish": ["rank", "themes", "prepare"],
}


def test_a_stage_is_as_urgent_as_the_longest_chain_that_waits_for_it():
    lengths = {"prepare": 3, "opinions": 2, "rank": 1, "themes": 1, "publish": 0}
    assert chain_lengths(PLAN) == lengths


def test_a_stage_is_known_to_be_fresh_only_until_one_that_it_needs_has_run():
    known = KnownFresh(PLAN)
    assert "prepare" not in known
    known.note_survey(stale=["opinions", "a stage of no plan"])
    assert [x for x in PLAN if x not in known] == ["opinions"]
    known.note_run("opinions")
    assert [x for x in PLAN if x not in known] == ["opinions", "themes"]
    known.note_run("themes")
    assert [x for x in PLAN if x in known] == ["prepare", "rank"]
