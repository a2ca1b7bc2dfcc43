import os
from pathlib import Path

import pytest
from hypothesis import settings

from crowdvoice.core.workspace import Workspace
from crowdvoice.models.encoders.cache import EncodingCache

# A test that forgot `encoder: word2vec` fails, and reaches no model hub.
os.environ["HF_HUB_OFFLINE"] = "1"
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _own_encodings(monkeypatch, tmp_path):
    monkeypatch.setattr(EncodingCache, "of_user", lambda: EncodingCache(tmp_path / "encodings"))


@pytest.fixture
def shared():
    """The folder of real data and pages beside the checkout. Tests that need it skip without it."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("no reference data beside the checkout")
    return folder


@pytest.fixture
def workspace(tmp_path):
    """A workspace with default settings and no git or DVC: enough for the store and the stages."""
    root = tmp_path / "workspace"
    root.mkdir()
    (root / "params.yaml").write_text("{}\n")
    (root / "dvc.yaml").write_text("stages: {}\n")
    return Workspace.open(root)


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    """The folder of an untrained encoder, which knows the words of `make_opinions`."""
    import torch
    import transformers

    words = "[PAD] [UNK] [CLS] [SEP] [MASK] . the was excellent wonderful great lovely"
    vocabulary = f"{words} awful terrible useless horrible".split()
    folder = tmp_path_factory.mktemp("bert")
    tokeniser = transformers.BertTokenizer({word: at for at, word in enumerate(vocabulary)})
    tokeniser.save_pretrained(folder)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    config = transformers.BertConfig(vocab_size=len(vocabulary), num_hidden_layers=2, **sizes)
    torch.manual_seed(0)
    transformers.BertModel(config).save_pretrained(folder)
    return folder
