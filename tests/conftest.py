import gc
import os
from pathlib import Path
from tempfile import gettempdir

import pytest
from hypothesis import settings
from jinja2 import FileSystemBytecodeCache
from safetensors.numpy import load_file

from crowdvoice.core.process import OBJECTS_BETWEEN_COLLECTIONS
from crowdvoice.core.workspace import Workspace
from crowdvoice.models.encoders.cache import EncodingCache
from crowdvoice.models.encoders.hub import DownloadError
from crowdvoice.models.encoders.pretrained import MULTILINGUAL, PINNED, Checkpoint
from crowdvoice.models.opinions.reader import method as reader_method
from crowdvoice.models.state import State
from crowdvoice.models.themes.meanings import encoder as opinion_encoders
from crowdvoice.models.training.checkpoints import SavedProgress
from crowdvoice.report import page_writer

# A test that forgot `encoder: word2vec` fails, and reaches no model hub.
os.environ["HF_HUB_OFFLINE"] = "1"
# The user's own salt is not the tests' to make.
os.environ["XDG_DATA_HOME"] = str(Path(gettempdir(), "crowdvoice-tests"))
gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _own_caches(monkeypatch, tmp_path):
    monkeypatch.setattr(EncodingCache, "of_user", lambda: EncodingCache(tmp_path / "encodings"))
    monkeypatch.setattr(SavedProgress, "of_user", lambda name: SavedProgress(tmp_path / name))


@pytest.fixture(autouse=True)
def _no_download_for_the_reader(request, monkeypatch):
    """Students stand in for the transformers, unless a test asks for the `real_reader`."""

    class Student(reader_method.Tuned):
        def score(self, pieces, request):
            reader = reader_method.Reader(None)
            reader.restore(State(values={"is_student": True}))
            return reader.score(pieces, request)

    if "real_reader" not in request.fixturenames:
        monkeypatch.setattr(reader_method, "Tuned", Student)
        monkeypatch.setattr(opinion_encoders, "TunedEncoder", _student_of_meanings)


def _student_of_meanings(*weights, **options):
    return opinion_encoders.StudentEncoder(load_file(opinion_encoders.STUDENT_WEIGHTS))


@pytest.fixture(autouse=True, scope="session")
def _compiled_templates(tmp_path_factory):
    """Compiling them is a third of a small report's time."""
    folder, make = tmp_path_factory.mktemp("templates"), page_writer.make_environment

    def make_with_a_cache(wording):
        environment = make(wording)
        environment.bytecode_cache = FileSystemBytecodeCache(str(folder), f"{wording.language}-%s")
        return environment

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(page_writer, "make_environment", make_with_a_cache)
        yield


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
def real_reader():
    """The folder of the reader's base model. `make test` downloads it before the tests start."""
    try:
        PINNED["en"].folder()
        return MULTILINGUAL.folder()
    except DownloadError:
        pytest.skip("the pretrained encoders are not downloaded: run `make models`")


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


@pytest.fixture(scope="module")
def tiny_t5(tmp_path_factory):
    """An untrained T5 stands in for the download. It knows the words of `make_titled`."""
    import torch
    import transformers

    from crowdvoice.models.headline.t5 import method

    words = "great lovely awful useless Great Lovely Awful Useless the felt battery screen"
    pieces = ["<pad>", "</s>", "<unk>", "▁", *(f"▁{word}" for word in words.split())]
    folder = tmp_path_factory.mktemp("t5")
    tokeniser = transformers.T5Tokenizer([(piece, -1.0) for piece in pieces], extra_ids=0)
    tokeniser.save_pretrained(folder)
    sizes = {"d_model": 16, "d_kv": 8, "d_ff": 16, "num_heads": 2, "num_layers": 1}
    config = transformers.T5Config(vocab_size=len(pieces), decoder_start_token_id=0, **sizes)
    torch.manual_seed(0)
    transformers.T5ForConditionalGeneration(config).save_pretrained(folder)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(method, "FLAN_T5", Checkpoint.in_folder(folder))
        yield folder


@pytest.fixture(scope="module")
def tiny_critics():
    """GradeGAN's 560 filters would take most of a short training's time."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            "crowdvoice.models.suggest.paper.discriminators.FILTERS_BY_WIDTH", {3: 4, 5: 4}
        )
        yield
