"""The formulas of TP-CCI, and each phase solving a small problem whose answer is known."""

from itertools import combinations

import pytest
import torch
from torch.nn.functional import normalize

from crowdvoice.models.catalogue import CAPABILITIES
from crowdvoice.models.digest.paper.agent import Agent
from crowdvoice.models.digest.paper.episodes import HISTORY, NO_PICK, Environment, observe
from crowdvoice.models.digest.paper.senticnet import load_senticnet
from crowdvoice.models.digest.paper.settings import TpCciSettings
from crowdvoice.models.digest.paper.training import (
    Transition,
    learn_content,
    learn_intensity,
    td_loss,
)
from crowdvoice.models.training.torch_support import one_thread, seeded
from tests.support import context_of, fit, make_reviews, prepared

pytestmark = pytest.mark.xdist_group("models")
DIMENSIONS = 8
PUBLISHED = TpCciSettings(redundancy_weight=1, pick_price=0)


@pytest.fixture(autouse=True)
def _seeded():
    with seeded(0, torch.device("cpu")), one_thread():
        yield


def board_of(sentences, room, intensity=None):
    documents, count, _ = sentences.shape
    return Environment(
        sentences=sentences,
        source=normalize(sentences.mean(dim=1), dim=1),
        costs=torch.ones(documents, count),
        intensity=torch.zeros(documents, count) if intensity is None else intensity,
        room=torch.full((documents,), float(room)),
        may_overrun=torch.zeros(documents, dtype=torch.bool),
    )


def random_sentences(documents, count):
    return normalize(torch.randn(documents, count, DIMENSIONS), dim=2)


def test_gains_add_up_to_the_papers_reward():
    board, picks = board_of(random_sentences(1, 6), room=4), [4, 0, 3, 1]
    gains = [
        observe(board, torch.tensor([picks[:turn]], dtype=torch.long)).content_gain(PUBLISHED)[
            0, pick
        ]
        for turn, pick in enumerate(picks)
    ]
    chosen = board.sentences[0, picks]
    reward = (chosen @ board.source[0]).sum() - sum(a @ b for a, b in combinations(chosen, 2))
    assert float(sum(gains)) == pytest.approx(float(reward), abs=1e-5)


def test_one_central_sentence_earns_more_than_two_passing_remarks_in_its_room():
    main, first, second = torch.eye(DIMENSIONS)[:3]
    remarks = normalize(torch.stack([main + 1.5 * first, main + 1.5 * second]), dim=1)
    board = board_of(torch.cat([main.expand(3, -1), remarks])[None], room=2)

    def reward(picks, settings):
        before = (torch.tensor([picks[:turn]], dtype=torch.long) for turn in range(len(picks)))
        gains = (observe(board, each).content_gain(settings)[0] for each in before)
        return sum(gain[pick] for gain, pick in zip(gains, picks, strict=True))

    free = TpCciSettings(pick_price=0)
    assert reward([3, 4], free) > reward([0], free)
    assert reward([3, 4], TpCciSettings()) < reward([0], TpCciSettings())


def test_state_and_history_are_the_papers():
    board, picks = board_of(random_sentences(1, 9), room=8), [8, 2, 0, 5, 3, 7, 1]
    seen = observe(board, torch.tensor([[*picks, NO_PICK]]))
    chosen, source = board.sentences[0, picks], board.source[0]
    torch.testing.assert_close(seen.state[0], torch.cat([source, chosen.mean(dim=0)]))
    pairs = [torch.cat([source, chosen[:t].mean(dim=0), chosen[t]]) for t in range(2, 7)]
    torch.testing.assert_close(seen.history[0], torch.stack(pairs[-HISTORY:]))
    assert seen.open[0].nonzero().flatten().tolist() == [4, 6]


def test_the_td_target_discounts_the_target_networks_best_open_value():
    board, settings = (
        board_of(random_sentences(1, 4), room=2),
        TpCciSettings(discount=0.5, pick_price=0),
    )
    agent, target = Agent(DIMENSIONS).eval(), Agent(DIMENSIONS).eval()
    start, after = observe(board, board.no_picks()), observe(board, torch.tensor([[2]]))
    wanted = start.relevance[0, 2] + 0.5 * target.q_values(after)[0, [0, 1, 3]].max()
    error = (agent.q_values(start)[0, 2] - wanted).item()
    loss = td_loss(agent, target, board, [Transition(0, torch.tensor([2]))], settings)
    assert abs(error) < 1
    assert loss.item() == pytest.approx(error**2 / 2, abs=1e-6)


def test_closed_sentences_fit_in_half_precision():
    agent, seen = (
        Agent(DIMENSIONS),
        observe(board_of(random_sentences(1, 4), 2), torch.tensor([[2]])),
    )
    with torch.autocast("cpu", torch.float16):
        assert agent.q_values(seen).argmin() == agent.logits(seen).argmin() == 2


@pytest.mark.parametrize(("may_overrun", "most"), [(False, [2, 1]), (True, [3, 1])])
def test_a_board_for_a_gpu_knows_its_longest_episodes(may_overrun, most):
    board = board_of(random_sentences(2, 4), room=6)._replace(
        costs=torch.tensor([[5.0, 2, 4, 3], [1, 0, 0, 0]]),
        may_overrun=torch.full((2,), may_overrun),
    )
    assert board.to(torch.device("meta")).most_picks.tolist() == most


def two_topics(documents):
    """Four sentences on one topic, three on a second, one on a third, in random directions."""
    topics = torch.linalg.qr(torch.randn(documents, DIMENSIONS, 3)).Q.transpose(1, 2)
    topic_of = torch.tensor([2, 0, 0, 0, 0, 1, 1, 1])
    return board_of(topics[:, topic_of], room=2), topic_of


@pytest.mark.slow
def test_phase_1_learns_to_cover_both_main_topics_of_unseen_documents():
    agent, (unseen, topic_of) = Agent(DIMENSIONS), two_topics(100)

    def solved():
        topics = topic_of[agent.eval().play(unseen)].sort(dim=1).values
        return (topics == torch.tensor([0, 1])).all(dim=1).float().mean()

    assert solved() < 0.6
    settings = TpCciSettings(rounds=40, redundancy_weight=1, phases="first")
    learn_content(agent.train(), two_topics(200)[0], settings, context_of(1000))
    assert solved() > 0.9


def test_phase_2_learns_to_pick_the_intense_sentence_of_unseen_documents():
    def one_intense(documents):
        intensity = torch.eye(8)[torch.randint(8, (documents,))]
        return board_of(random_sentences(documents, 8), room=1, intensity=intensity)

    agent, unseen = Agent(DIMENSIONS), one_intense(100)

    def solved():
        return unseen.intensity.gather(1, agent.eval().play(unseen)).mean()

    assert solved() < 0.6
    learn_intensity(
        agent.train(), one_intense(200), TpCciSettings(content_weight=0), context_of(100)
    )
    assert solved() > 0.9


def test_a_budget_that_is_too_small_is_shared_by_the_phases_and_reported():
    rows = prepared(make_reviews(items=2))
    whole, _ = fit(CAPABILITIES["digest"], "paper", rows, steps=34, rounds=2)
    cut, _ = fit(CAPABILITIES["digest"], "paper", rows, steps=10, rounds=2)
    assert (whole.steps, whole.cut_short) == (34, False)
    assert (cut.steps, cut.cut_short) == (10, True)
    assert cut.method.agent.policy.weight.tolist() != [[1, -1]]


def test_the_lexicon_knows_both_languages_and_inflected_forms():
    awful, loved, bad, unknown = load_senticnet().intensities(["awful", "loved", "失望", "zzzq"])
    assert min(awful, loved, bad) > 0.3
    assert unknown == 0
