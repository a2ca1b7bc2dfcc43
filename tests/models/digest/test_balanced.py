from itertools import permutations

import numpy as np
import pytest
from scipy.special import pdtrc

from crowdvoice.models.catalogue import CAPABILITIES
from crowdvoice.models.digest.balanced.beam_search import MOST_USES, Overlap, worth_of_uses
from crowdvoice.models.digest.balanced.expected_counts import GramUsage
from crowdvoice.models.digest.balanced.standalone import stand_alone
from crowdvoice.models.digest.document import make_documents
from crowdvoice.models.digest.sentences import Sentences
from crowdvoice.models.digest.settings import DigestSettings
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


def test_the_commonest_problem_is_named_before_a_commoner_bare_verdict():
    texts = [f"This thing is terrible and I hate it{'!' * (n % 2) or '.'} {n}" for n in range(9)]
    texts += [f"I think this thing is {word}." for word in ("awful", "terrible", "horrible")]
    texts += [f"The delivery was {n} days late." for n in range(2, 8)]
    assert "delivery" in digest(texts, words=8)


def test_the_gains_of_many_drafts_are_those_of_counting_grams():
    texts = [f"The {part} is good, good, good and the lid is {part}." for part in PARTS[:4]]
    texts += ["Good " * 7 + "lid.", "Good lid, very good lid indeed."]
    [document] = make_documents(prepared({"text": texts, "language": "en"}), DigestSettings())
    usage, count = GramUsage.of(document), len(texts)
    expected = np.random.default_rng(0).uniform(0.1, 4, len(usage.codes))
    uses = np.zeros((count, len(expected)), int)
    np.add.at(uses, (usage.quote, usage.gram), 1)

    def worth(*picked):
        said = np.minimum(uses[list(picked)].sum(axis=0), MOST_USES)
        return sum(pdtrc(np.arange(n), mean).sum() for n, mean in zip(said, expected, strict=True))

    overlap = Overlap(usage, worth_of_uses(expected), np.arange(count), count)
    gains = overlap.gains(overlap.after(overlap.nothing_said(), np.arange(count)))
    assert uses.max() == 7
    for first, second in permutations(range(count), 2):
        assert gains[first, second] == pytest.approx(worth(first, second) - worth(first))


@pytest.mark.parametrize(
    ("text", "stands"),
    [
        ("Noël is when the kettle was a good gift.", True),
        ("Soñar is the name of this good kettle.", True),
        ("So, this is a good kettle for tea.", False),
        ("Élan is what this good kettle has (and more.", False),
        ("这个水壶的盖子很结实。", True),
        ("但是这个水壶的盖子很结实。", False),
        ("１、这个水壶的盖子很结实。", False),
    ],
)
def test_standing_alone_knows_letters_and_digits_beyond_ascii(text, stands):
    assert list(stand_alone(Sentences(prepared({"text": [text]})))) == [stands]
