import pytest

from crowdvoice.models.catalogue import CAPABILITIES
from crowdvoice.models.promotion import LeaderboardEntry, choose


def standing(method, score, references, model="new", units=100, **more):
    given = {"score": score, "units": units, "has_references": references, **more}
    return LeaderboardEntry(method=method, model_id=f"{model} {method}", **given)


def winner(scores, champion=None, references=False, pinned=None, faulty=(), units=100):
    candidates = [
        standing(name, score, references, units=units, faults=["broken"] if name in faulty else [])
        for name, score in scores.items()
    ]
    held = champion and standing(*champion, references, model="old", units=units)
    chosen = choose(CAPABILITIES["digest"], candidates, held, pinned).winner
    return chosen and chosen.model_id


@pytest.mark.parametrize(
    ("scores", "champion", "expected"),
    [
        ({"lead": 10, "lexrank": 11, "paper": 12}, None, "new paper"),
        ({"lead": 10, "lexrank": 10}, None, "new lead"),
        ({"lead": 10, "lexrank": 11.9}, ("paper", 12), "old paper"),
        ({"lead": 10, "paper": 12.1}, ("lexrank", 12), "new paper"),
        ({"lead": 10, "paper": 12}, ("paper", 12), "new paper"),
        ({"lead": 10, "paper": 9}, ("paper", 9.5), "new lead"),
    ],
)
def test_with_references_the_score_decides(scores, champion, expected):
    assert winner(scores, champion, references=True) == expected


@pytest.mark.parametrize(
    ("scores", "champion", "expected"),
    [
        ({"lead": 10, "lexrank": 9.8, "paper": 12}, None, "new lexrank"),
        ({"lead": 10, "lexrank": 4, "paper": 10}, None, "new paper"),
        ({"lead": 10, "lexrank": 8}, None, "new lexrank"),
        ({"lead": 10, "lexrank": 4}, None, "new lead"),
        ({"lead": 10, "random": 20}, None, "new lead"),
        ({"lead": 10, "paper": 13}, ("lexrank", 12), "old lexrank"),
        ({"lead": 10, "paper": 11.9}, ("paper", 12), "old paper"),
        ({"lead": 10, "lexrank": 11.9}, ("paper", 12), "new lexrank"),
        ({"lead": 10, "lexrank": 10}, ("paper", 12), "old paper"),
    ],
)
def test_without_references_the_benchmarks_decide_and_the_score_only_blocks(
    scores, champion, expected
):
    assert winner(scores, champion) == expected


def test_a_shortfall_on_one_item_is_taken_for_noise():
    assert winner({"lead": 10, "lexrank": 4}, units=1) == "new lexrank"


@pytest.mark.parametrize(("units", "said"), [(1, "held out (1)"), (10, "no clear harm")])
def test_the_reason_claims_no_more_than_the_held_out_rows_can_show(units, said):
    candidates = [standing(name, 10, False, units=units) for name in ("lead", "lexrank")]
    assert said in choose(CAPABILITIES["digest"], candidates, None).reason


@pytest.mark.parametrize("references", [False, True])
@pytest.mark.parametrize(("score", "expected"), [(11.9, "new paper"), (11, "old paper")])
def test_chance_does_not_keep_a_new_domain_from_the_champions_method(references, score, expected):
    old = standing("paper", 12, references, model="old", misses_a_domain=True)
    candidates = [standing("lead", 10, references), standing("paper", score, references)]
    assert choose(CAPABILITIES["digest"], candidates, old).winner.model_id == expected


def test_a_faulty_candidate_never_wins():
    scores = {"lead": 10, "lexrank": 99, "paper": 11}
    assert winner(scores, faulty=["lexrank"]) == "new paper"
    assert winner(scores, faulty=["lexrank"], pinned="lexrank") is None
    assert winner(scores, faulty=scores) is None
    assert winner(scores, ("paper", 1), faulty=scores) == "old paper"


def test_a_named_champion_serves_whatever_its_score():
    assert winner({"lead": 10, "paper": 1}, ("lexrank", 12), pinned="paper") == "new paper"
