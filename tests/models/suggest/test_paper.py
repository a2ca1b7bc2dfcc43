from math import log

import numpy as np
import pytest
import torch

from crowdvoice.core.parquet import to_frame
from crowdvoice.models.catalogue import CAPABILITIES
from crowdvoice.models.interface import UnsuitableError
from crowdvoice.models.suggest.paper import discriminators
from crowdvoice.models.suggest.paper.dataset import END, MAX_TOKENS, PADDING, CommentDataset
from crowdvoice.models.suggest.paper.generator import Generator, Generators
from crowdvoice.models.suggest.paper.settings import AdversarialSettings
from crowdvoice.models.suggest.paper.training import GanTrainer, token_rewards
from crowdvoice.models.suggest.works import GRADES, Origin
from crowdvoice.models.training.torch_support import one_thread, padded, seeded
from tests.support import context_of, fit, make_comments, prepared

SUGGEST = CAPABILITIES["suggest"]
CPU, WORDS = torch.device("cpu"), 6


@pytest.fixture(autouse=True)
def _seeded():
    with seeded(0, CPU), one_thread():
        yield


def origin(item, grade=3, singer=None):
    return Origin("songs", item, singer, None, "en", grade)


def start(generator, grades):
    return generator.start(torch.full((len(grades), 1), END), torch.tensor(grades))


def test_related_comments_never_hold_the_target_and_prefer_the_singers_other_works():
    origins = [origin("a", singer="x")] * 2 + [origin("b", singer="x")] * 7 + [origin("c")] * 3
    dataset = CommentDataset(origins, [[10 + at] for at in range(len(origins))])
    draw = np.random.default_rng(0)
    for _ in range(20):
        related = dataset.related(origins[0], draw, apart_from=0)
        assert len(set(related)) == 5 and set(related) <= set(range(12, 19))
        assert sorted(dataset.related(origins[9], draw, apart_from=9)) == [20, 21]
    assert dataset.related(origin("a", grade=1), draw) == [END]


def test_a_batch_has_as_many_of_a_rare_grade():
    dataset = CommentDataset([origin("a")] * 98 + [origin("a", 1), origin("a", 2)], [[END]] * 100)
    places = dataset.balanced(30, np.random.default_rng(0))
    assert (places.count(98), places.count(99)) == (10, 10)


def test_samples_come_as_often_as_their_likelihood_says():
    generator = Generator(WORDS, 8, reads_grade=True).eval()
    written = generator.sample(start(generator, [0] * 4000))
    short = padded([[4, END]], MAX_TOKENS)
    with torch.no_grad():
        chance = generator.log_chances(start(generator, [0]), short).sum().exp()
    assert float((written == short).all(1).float().mean()) == pytest.approx(float(chance), abs=0.01)


def test_a_tokens_reward_is_the_mean_over_completions_of_its_beginning():
    generator = Generator(WORDS, 8, reads_grade=True).eval()
    written, seen = padded([[3, 4, END], [5, END]], MAX_TOKENS), []

    def is_second_a_four(comments, grades):
        seen.append((comments, grades))
        return (comments[:, 1] == 4).float()

    rewards = token_rewards(generator, start(generator, [0, 2]), written, is_second_a_four, 2000)
    [(comments, grades)] = seen
    with torch.no_grad():
        chance = generator.log_chances(start(generator, [0]), written[:1])[1].exp()
    assert rewards[[1, 2, 4]].tolist() == [1, 1, 0]
    assert float(rewards[0]) == pytest.approx(float(chance), abs=0.03)
    assert (comments[4000:6000] == written[0]).all() and grades[6000:].eq(2).all()
    assert not ((comments[:, :-1] == END) & (comments[:, 1:] != PADDING)).any()


@pytest.mark.parametrize(
    "kind", [discriminators.TextDiscriminator, discriminators.ClassDiscriminator]
)
def test_places_of_padding_change_no_policy_loss(kind):
    critic, (chances, rewards) = kind(torch.randn(WORDS, 64)), torch.rand(2, 6)
    grades = torch.tensor([0, 0, 2, 2, discriminators.NO_TOKEN, discriminators.NO_TOKEN])
    expected = critic.policy_loss(chances[:4].log(), rewards[:4], grades[:4])
    torch.testing.assert_close(critic.policy_loss(chances.log(), rewards, grades), expected)


def test_the_grade_error_is_that_of_the_expected_grade():
    odds = torch.tensor([[log(0.5), log(0.25), log(0.25)]], requires_grad=True)
    error = discriminators.grade_error(odds, torch.tensor([2]))
    error.backward()
    assert error.item() == pytest.approx(1.25**2)
    assert odds.grad[0, 2] < 0 < odds.grad[0, 0]


def test_the_papers_reward_adds_the_chances_of_being_real_and_of_the_grade():
    both = discriminators.TextAndGradeDiscriminators(torch.randn(WORDS, 64)).eval()
    comment = padded([[3, END]], MAX_TOKENS)
    expected = (
        both.text(comment).softmax(1)[0, discriminators.REAL] + both.grade(comment).softmax(1)[0, 2]
    )
    assert both.reward(comment, torch.tensor([2])).item() == pytest.approx(expected.item())
    shapes = [(each.kernel_size[0], each.out_channels) for each in both.grade.filters]
    assert shapes == [(3, 100), (5, 200), (10, 100), (15, 160)]


def test_sentigans_penalty_weighs_each_tokens_chance():
    critic, chances = (
        discriminators.ClassDiscriminator(torch.randn(WORDS, 64)),
        torch.tensor([0.5, 0.2]),
    )
    loss = critic.policy_loss(chances.log(), torch.tensor([0.9, 0.5]), torch.tensor([0, 0]))
    assert loss.item() == pytest.approx((0.5 * (0.1 - 0.3) + 0.2 * (0.5 - 0.3)) / 2)


@pytest.mark.parametrize(
    "kind",
    [
        discriminators.TextDiscriminator,
        discriminators.TextAndGradeDiscriminators,
        discriminators.ClassDiscriminator,
    ],
)
def test_discriminators_learn_to_reward_real_comments_of_the_right_grade(kind):
    critic, grades = kind(torch.randn(WORDS, 64)), torch.arange(3)
    real = padded([[3, END], [4, END], [5, END]], MAX_TOKENS)
    fake = padded([[word, word, END] for word in (3, 4, 5)], MAX_TOKENS)
    optimiser = torch.optim.Adam(critic.parameters(), 0.003)
    for step in range(30 * critic.turns):
        optimiser.zero_grad()
        critic.loss(step % critic.turns, real, fake, grades).backward()
        optimiser.step()
    rewards = critic.eval().reward(real, grades)
    assert (rewards > critic.reward(fake, grades) + 0.5).all()
    if kind is not discriminators.TextDiscriminator:
        assert (rewards > critic.reward(real.flip(0), grades) + 0.5)[[0, 2]].all()


class WantsEachGradesWord(discriminators.Discriminators):
    def __init__(self):
        super().__init__()
        self.idle = torch.nn.Parameter(torch.zeros(1))

    def loss(self, turn, real, fake, grades):
        return self.idle.square().sum()

    def reward(self, comments, grades):
        return (comments[:, 0] == 3 + grades).float()


@pytest.mark.slow
def test_the_policy_gradient_alone_teaches_each_grade_its_word():
    grades = [*GRADES] * 300
    dataset = CommentDataset([origin("a", x) for x in grades], [[END]] * len(grades))
    generator = Generator(WORDS, 16, reads_grade=True).eval()
    trainer = GanTrainer(Generators([generator]), dataset, context_of(1000))
    settings = AdversarialSettings(rounds=25, rollouts=1, learning_rate=0.03)
    trainer.train_adversarially(WantsEachGradesWord(), settings)
    wanted = torch.arange(3).repeat(100)
    written = generator.sample(start(generator, wanted.tolist()))
    assert (written[:, 0] == 3 + wanted).float().mean() > 0.8


@pytest.mark.slow
def test_the_generator_writes_new_comments_in_each_grades_words():
    rows = prepared(make_comments(each=20))
    model, request = fit(SUGGEST, "likelihood", rows, steps=120, hidden=32)
    found = to_frame(model.predict(rows, request))
    low, top = (found.loc[found["grade"] == grade, "comment"] for grade in (1, 3))
    assert low.str.contains("weak|messy|dull|poor").all()
    assert top.str.contains("^The .*(?:lovely|great|wonderful|beautiful)").all()
    assert not found["comment"].isin(rows["text"]).any()


def test_too_few_short_comments_are_refused_with_the_cure():
    with pytest.raises(UnsuitableError, match=r"needs 20 graded comments.*found 3.*mosaic"):
        fit(SUGGEST, "paper", prepared(make_comments(works=3, each=1)))
