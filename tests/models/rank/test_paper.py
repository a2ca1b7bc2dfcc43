import gzip
import math

import numpy as np
import pytest
import torch
from gensim.models import KeyedVectors

from crowdvoice import UserError
from crowdvoice.models.encoders.word_vectors import WordVectors
from crowdvoice.models.rank.baselines.networks import AttentionNetwork, PoolingNetwork
from crowdvoice.models.rank.paper.network import CapsuleNetwork, route, squash, truth_loss
from crowdvoice.models.rank.paper.sif import SMOOTHING, SifSpace, find_outliers
from crowdvoice.models.rank.paper.vector_file import read_vector_file

pytestmark = pytest.mark.xdist_group("models")
VECTORS = {"lid": [1.0, 2.0, 0.5], "水壶": [0.0, -1.0, 4.0]}
RIVALS = {"cnn": PoolingNetwork, "bigru": AttentionNetwork}
LINES = "Lid 1 2 0.5\n水壶 0 -1 4\n"


def test_sif_weighs_a_word_by_its_rarity():
    space = SifSpace(WordVectors(["the", "lid"], np.eye(2), np.array([99, 1])))
    expected = [SMOOTHING / (SMOOTHING + frequency) for frequency in (0.99, 0.01)]
    assert space.weighted[:2].diagonal() == pytest.approx(expected)


def test_an_answer_far_from_most_is_noise():
    answers = np.array([[1, 0], [1, 0], [0.8, 0.6], [0, -1]])
    assert list(find_outliers(answers, distance=0.5, share=0.9)) == [False, False, False, True]


def test_squash():
    assert squash(torch.tensor([3.0, 4.0])).tolist() == pytest.approx([15 / 26, 20 / 26])


def test_routing_sends_the_votes_where_they_agree():
    agreeing, scattered = [[2.0, 0], [2, 0], [2, 0]], [[2.0, 0], [0, 2], [-2, 0]]
    votes = torch.tensor([[agreeing, scattered]])
    before, after = squash(votes.sum(2) / 2).norm(dim=-1)[0], route(votes).norm(dim=-1)[0]
    assert after[0] > before[0]
    assert after[1] < before[1]


def test_all_weight_on_one_answer_is_no_minimum_of_the_loss():
    answers = torch.nn.functional.normalize(1 + torch.eye(8))
    even, peaked = torch.zeros(8), 50 * torch.eye(8)[0]
    assert truth_loss(peaked, answers, 0).item() == pytest.approx(truth_loss(even, answers, 0))
    assert truth_loss(peaked, answers, 0.005) > truth_loss(even, answers, 0.005)
    assert truth_loss(even[:2], torch.eye(2), 1).item() == pytest.approx(1 - math.log(2))


@pytest.mark.parametrize("kind", ["both", "primary", "semantic", "none", *RIVALS])
def test_a_network_learns_to_distrust_the_odd_answer_and_ignores_padding(kind):
    torch.manual_seed(0)
    answers = torch.tensor([[1.0, 0, 0], [0.9, 0.1, 0], [0.9, 0, 0.1], [0, 1, 0]])
    words = answers[:, None].repeat(1, 3, 1)
    network = RIVALS[kind](3) if kind in RIVALS else CapsuleNetwork(3, kind)
    optimiser = torch.optim.Adam(network.parameters(), lr=0.05)
    for _ in range(30):
        optimiser.zero_grad()
        truth_loss(network(answers, words), answers, 0.05).backward()
        optimiser.step()
    logits = network(answers, words)
    assert logits.softmax(0)[-1] < 0.05
    assert torch.allclose(network(answers, torch.cat([words, 0 * words], 1)), logits, atol=1e-4)


def test_the_bi_gru_learns_to_trust_by_word_order_whatever_an_answers_length():
    torch.manual_seed(0)
    (a, b, c), nothing = torch.eye(3), torch.zeros(3)
    texts = [[a, b, nothing], [c, a, b], [a, b, c], [b, a, nothing]]
    words = torch.stack([torch.stack(text) for text in texts])
    answers = torch.stack([a, a, a, b])
    network = AttentionNetwork(3)
    optimiser = torch.optim.Adam(network.parameters(), lr=0.02)
    for _ in range(40):
        optimiser.zero_grad()
        truth_loss(network(answers, words), answers, 0.1).backward()
        optimiser.step()
    logits = network(answers, words)
    assert logits.softmax(0).tolist() == pytest.approx([1 / 3, 1 / 3, 1 / 3, 0], abs=0.1)
    assert network(answers[:1], words[:1, :2]).item() == pytest.approx(logits[0].item(), abs=1e-4)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("glove.txt", LINES.encode()),
        ("word2vec.vec", f"2 3\n{LINES}".replace("\n", " \r\n").encode("utf-8-sig")),
        ("glove.txt.gz", gzip.compress(LINES.encode(), mtime=0)),
        ("word2vec.bin", None),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_kind_of_vector_file(tmp_path, name, content):
    if content:
        (tmp_path / name).write_bytes(content)
    else:
        saved = KeyedVectors(3)
        saved.add_vectors(list(VECTORS), list(VECTORS.values()))
        saved.save_word2vec_format(str(tmp_path / name), binary=True)
    found = read_vector_file(str(tmp_path / name), VECTORS)
    assert {word: list(vector) for word, vector in found.items()} == VECTORS


@pytest.mark.parametrize(
    "content", [b"", b"lid 1 2\nlip 1\n", b"lid a b\n", b"lid nan 1\n", b"\xff"]
)
def test_a_bad_vector_file_gets_a_message(tmp_path, content):
    (tmp_path / "bad.txt").write_bytes(content)
    with pytest.raises(UserError, match="GloVe or word2vec"):
        read_vector_file(str(tmp_path / "bad.txt"), VECTORS)
