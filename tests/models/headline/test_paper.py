from itertools import permutations

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from crowdvoice.core.parquet import to_frame
from crowdvoice.models.catalogue import CAPABILITIES
from crowdvoice.models.headline.paper import beam_search
from crowdvoice.models.headline.paper.network import Network, auxiliary, direct
from crowdvoice.models.headline.paper.settings import PaperSettings
from crowdvoice.models.headline.paper.vocabulary import END, MARKS, UNKNOWN, Batch, Vocabulary
from tests.support import fit, make_titled, prepared

WORDS = Vocabulary([*MARKS, "good", "bad", "lamp"], written=len(MARKS) + 2)
SHORT, LONG = ["good", "zebra"], ["bad", "lamp", "zebra", "good", "zebra", "yak"]
E, S = torch.tensor([0.7, 0.2, 0.1, 0]), torch.tensor([0.1, 0.3, 0.6, 0])
MASK = torch.tensor([True, True, True, False])


def network_of(architecture="attention", **settings):
    torch.manual_seed(0)
    chosen = PaperSettings(hidden=4, **settings)
    return Network(len(WORDS.known), WORDS.written, architecture, chosen).eval()


def batch_of(*reviews, title=("good", "zebra"), label=1):
    return Batch.of([WORDS.example(each, title, label) for each in reviews], torch.device("cpu"))


def test_the_direct_modification():
    assert direct(E, MASK).tolist() == pytest.approx([0.15, 0.4, 0.45, 0])


def test_the_auxiliary_modification_takes_its_mean_over_real_words():
    raw = [s + 0.8 * (1 / 3 - e) * s / (e + s) for e, s in [(0.7, 0.1), (0.2, 0.3), (0.1, 0.6)]]
    expected = [*(each / sum(raw) for each in raw), 0]
    assert auxiliary(S, E, MASK, 0.8).tolist() == pytest.approx(expected)
    assert auxiliary(S, E, MASK, 0).tolist() == pytest.approx(S.tolist())


@given(st.lists(st.tuples(st.floats(-90, 90), st.floats(-90, 90)), min_size=1), st.floats(0, 1))
def test_modified_weights_are_a_distribution(scores, strength):
    summary, sentiment = torch.tensor(scores).softmax(0).T
    mask = torch.ones(len(scores), dtype=torch.bool)
    for weights in direct(summary, mask), auxiliary(sentiment, summary, mask, strength):
        assert weights.min() >= 0
        assert weights.sum() == pytest.approx(1, abs=1e-4)


def test_a_title_word_is_written_copied_or_unknown():
    example = WORDS.example(LONG, ["good", "zebra", "lamp", "emu"])
    assert example.title == [4, WORDS.written + 2, WORDS.written + 1, UNKNOWN, END]
    assert WORDS.spell(example.title, LONG) == ["good", "zebra", "lamp"]


@pytest.mark.parametrize("architecture", ["attention", "mixture", "summary", "sentiment"])
def test_padding_changes_no_loss(architecture):
    network = network_of(architecture, experts=2)
    alone = network.loss(batch_of(SHORT)) + network.loss(batch_of(LONG))
    assert 2 * network.loss(batch_of(SHORT, LONG)).item() == pytest.approx(alone.item(), rel=1e-5)


def test_each_modification_changes_the_loss_and_a_sure_skip_undoes_it():
    def loss(**settings):
        network = network_of(**settings)
        # Only the skip is left to chance.
        network.training = True
        return network.loss(batch_of(LONG)).item()

    assert len({loss(modification=name) for name in ("none", "direct", "auxiliary")}) == 3
    assert loss(skip=1) == loss(modification="none")


def test_the_title_teaches_the_sentiment_expert_only_while_the_tasks_share():
    for shares in (True, False):
        network = network_of()
        network.shares = shares
        network.loss(batch_of(LONG, label=-1)).backward()
        assert bool(network.experts[1].onward.weight_ih_l0.grad.any()) == shares


def test_a_wide_search_finds_the_title_that_the_loss_likes_best(monkeypatch):
    monkeypatch.setattr(beam_search, "MAX_WORDS", 4)
    network = network_of()
    titles = [list(each) for n in (1, 2, 3) for each in permutations(["good", "bad", "zebra"], n)]
    losses = [network.loss(batch_of(SHORT, title=title, label=-1)).item() for title in titles]
    batch = batch_of(SHORT, LONG)
    with torch.no_grad():
        beams = beam_search.search(network, network.encode(batch.read), batch, width=40)
    assert WORDS.spell(beams.words[0, 0].tolist(), SHORT) == titles[losses.index(min(losses))]
    assert -(beams.scores / beams.lengths)[0, 0].item() == pytest.approx(min(losses), rel=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize("method", ["paper", "mmoe", "single"])
def test_it_learns_to_copy_a_word_that_it_never_saw_and_to_tell_the_sentiment(method):
    settings = {"hidden": 12, "learning_rate": 0.02}
    steps = 160 if method == "single" else 80
    model, request = fit(
        CAPABILITIES["headline"], method, prepared(make_titled(130)), steps=steps, **settings
    )
    unseen = prepared(make_titled(30, seed=1))
    answered = unseen.merge(to_frame(model.predict(unseen, request)))
    assert (answered["headline"] == answered["title"]).mean() > 0.9
    assert ((answered["sentiment"] == "positive") == (answered["label"] == 1)).all()
