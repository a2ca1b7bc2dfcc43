"""The pretrained encoder's machinery, on a tiny untrained BERT."""

import shutil

import numpy as np
import pytest

from crowdvoice import UserError
from crowdvoice.models.catalogue import CAPABILITIES
from crowdvoice.models.encoders import transformer
from crowdvoice.models.encoders.cache import EncodingCache
from crowdvoice.models.encoders.encoder import PretrainedEncoder
from crowdvoice.models.encoders.pretrained import PINNED, ChangedFolderError, Checkpoint
from crowdvoice.models.persistence import load_model, save_model
from crowdvoice.models.training.context import Request
from tests.support import fit, make_opinions, prepared

pytestmark = pytest.mark.xdist_group("models")


def encode(folder, texts, cache=None):
    rows = prepared({"text": texts})
    return PretrainedEncoder(Checkpoint.in_folder(folder)).encode(rows, Request(None, cache=cache))


def test_a_text_is_encoded_once_and_the_cache_holds_no_text(tiny_bert, tmp_path, monkeypatch):
    cache, texts = EncodingCache(tmp_path / "cache"), ["The case was lovely.", "Awful."]
    first = encode(tiny_bert, texts, cache)
    assert np.array_equal(first, encode(tiny_bert, texts))
    monkeypatch.setattr(transformer, "load_transformer", None)
    assert np.array_equal(encode(tiny_bert, texts[::-1], cache), first[::-1])
    assert b"lovely" not in cache.path.read_bytes()


def test_padding_beside_a_longer_text_changes_nothing(tiny_bert):
    alone, beside = encode(tiny_bert, ["great"]), encode(tiny_bert, ["great", "awful " * 99])
    assert alone[0] == pytest.approx(beside[0], abs=2e-3)


def test_both_ends_of_a_long_review_are_read_and_its_middle_is_not(tiny_bert):
    filler = "the was " * 200
    plain, end, middle = encode(
        tiny_bert,
        [
            f"{filler} great {filler} great",
            f"{filler} great {filler} awful",
            f"{filler} awful {filler} great",
        ],
    )
    assert not np.array_equal(plain, end)
    assert np.array_equal(plain, middle)


def test_a_model_refuses_an_encoder_that_has_changed(tiny_bert, tmp_path):
    folder = shutil.copytree(tiny_bert, tmp_path / "encoder")
    rows = prepared(make_opinions("books", 60))
    model, request = fit(CAPABILITIES["sentiment"], "adapted", rows, encoder=str(folder))
    save_model(model, tmp_path / "model")
    assert load_model(tmp_path / "model").predict(rows, request) == model.predict(rows, request)
    (folder / "config.json").write_text("{}")
    transformer.load_transformer.cache_clear()
    with pytest.raises(ChangedFolderError, match="not the one"):
        load_model(tmp_path / "model").predict(rows, request)


@pytest.mark.parametrize("name", ["model.safetensors", "config.json"])
def test_a_half_copied_folder_is_the_users_mistake(tiny_bert, tmp_path, name):
    folder = shutil.copytree(tiny_bert, tmp_path / "encoder")
    (folder / name).write_bytes((folder / name).read_bytes()[:-20])
    with pytest.raises(UserError, match=r"cannot be loaded .* Put a whole copy there"):
        encode(folder, ["great"])


def test_a_damaged_cache_says_what_to_do(tmp_path):
    (tmp_path / "cache").write_text("not a database " * 100)
    with pytest.raises(UserError, match="Delete it"):
        EncodingCache(tmp_path / "cache").find(["key"])


def test_each_download_is_pinned_to_a_commit():
    assert [len(bytes.fromhex(each.revision)) for each in PINNED.values()] == [20, 20]
