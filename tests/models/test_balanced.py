import pytest

from crowdvoice.models.catalogue import CAPABILITIES
from tests.support import fit, prepared

pytestmark = pytest.mark.xdist_group("models")
PARTS = "lid handle spout cord filter switch base gauge hinge lamp".split()  # noqa: SIM905


def digest(texts, **options):
    rows = prepared({"text": texts, "language": "en"})
    model, request = fit(CAPABILITIES["digest"], "balanced", rows, options=options)
    return model.predict(rows, request)["digest"][0].as_py()


@pytest.mark.parametrize("options", [{"words": 40}, {"ratio": 0.25}])
@pytest.mark.parametrize("complaints", [0, 2, 8])
def test_complaints_come_in_proportion(complaints, options):
    praise = "good nice great lovely perfect excellent superb wonderful fine brilliant".split()  # noqa: SIM905
    blame = "bad awful poor terrible useless horrible ugly weak nasty dreadful".split()  # noqa: SIM905
    words = blame[:complaints] + praise[complaints:]
    texts = [
        f"The {part} is {word} to me{end}"
        for part, word in zip(PARTS, words, strict=True)
        for end in (".", " too.")
    ]
    said = digest(texts, **options)
    assert sum(word in blame for word in said.split()) / said.count(".") == pytest.approx(
        complaints / 10, abs=0.15
    )


@pytest.mark.parametrize(
    "leaning",
    [
        "But the kettle is fast and the lid is good.",
        "She says the kettle is fast and the lid is good.",
        "2) The kettle is fast and the lid is good.",
        "The kettle is fast and the lid is good",
        "The kettle is fast and the lid is good for.",
    ],
)
def test_a_sentence_that_leans_on_another_loses_though_it_says_more(leaning):
    assert "lid is good" not in digest(
        [leaning, "The kettle is fast with water.", "A good lid is on it."], words=11
    )


def test_what_many_say_comes_once_and_the_next_subject_follows():
    texts = [f"The battery lasts for {n} days." for n in range(300)] + [
        f"The screen is sharp at {n}." for n in range(60)
    ]
    said = digest([*texts, "My cousin visited Peru in April."], words=14)
    assert (said.count("battery"), said.count("screen"), said.count("Peru")) == (1, 1, 0)


def test_the_commonest_complaint_is_named_before_a_vaguer_one():
    texts = [f"The thing is terrible with {part}." for part in PARTS]
    texts += [f"The delivery is terrible with {part}." for part in PARTS[:8]]
    assert "delivery" in digest(texts, words=7)
