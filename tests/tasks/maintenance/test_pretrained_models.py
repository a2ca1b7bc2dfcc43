"""`fetch models`, and the downloads that fail, against a hub on loopback."""

import hashlib
import logging
from functools import partial
from http.server import BaseHTTPRequestHandler
from types import SimpleNamespace
from urllib.parse import urlsplit

import huggingface_hub
import pytest
from huggingface_hub import constants
from typer.testing import CliRunner

import crowdvoice
from crowdvoice import CrowdvoiceError, UserError
from crowdvoice.cli.app import app
from crowdvoice.models.encoders.pretrained import FILES, PINNED, Checkpoint
from crowdvoice.models.headline.t5.method import FLAN_T5
from crowdvoice.sample.server import serve
from tests.support import add, configure, make_opinions, run_stages

ENCODERS = {each.name for each in PINNED.values()}


class Hub(BaseHTTPRequestHandler):
    """Every repository has the same files. As a proxy, it refuses."""

    def __init__(self, hub, *arguments):
        self.hub = hub
        super().__init__(*arguments)

    def do_HEAD(self):
        repository, _, rest = self.path[1:].partition("/resolve/")
        revision, name = rest.split("/")
        content = b"<html>Sign in</html>" if self.hub.fault == "portal" else self.hub.files[name]
        self.hub.asked.add(repository)
        self.send_response(403 if self.hub.fault == "refused" else 200)
        self.send_header("X-Repo-Commit", revision)
        self.send_header("ETag", hashlib.sha256(content).hexdigest())
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        return content

    def do_GET(self):
        content = self.do_HEAD()
        self.wfile.write(content[:10] if self.hub.fault == "cut" else content)

    def do_CONNECT(self):
        self.send_error(403)

    def log_message(self, *_):
        pass


def set_endpoint(patch, origin):
    """As HF_ENDPOINT does, which the client has read already."""
    template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, origin)
    patch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    patch.setattr(constants, "ENDPOINT", origin)
    assert urlsplit(huggingface_hub.hf_hub_url("any/model", "file")).hostname == "127.0.0.1"


@pytest.fixture
def hub(tiny_bert, tmp_path, monkeypatch):
    files = {name: (tiny_bert / name).read_bytes() for name in FILES}
    hub = SimpleNamespace(files=files, asked=set(), fault=None)
    with serve(partial(Hub, hub)) as hub.origin:
        set_endpoint(monkeypatch, hub.origin)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr("time.sleep", lambda _: None)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        (tmp_path / "empty").mkdir()
        monkeypatch.chdir(tmp_path / "empty")
        huggingface_hub.close_session()
        yield hub
        huggingface_hub.close_session()


def test_with_no_workspace_it_gets_the_encoders_once_and_makes_none(hub, tmp_path):
    result = CliRunner().invoke(app, ["fetch", "models"], catch_exceptions=False)
    assert (hub.asked, result.output.count("Ready: ")) == (ENCODERS, 2)
    assert not list((tmp_path / "empty").iterdir())
    hub.asked.clear()
    assert len(crowdvoice.fetch("models")) == 2
    assert not hub.asked
    with pytest.raises(UserError, match="is not a workspace"):
        crowdvoice.fetch("models", tmp_path / "mistyped")
    assert not (tmp_path / "mistyped").exists()


@pytest.mark.parametrize(
    ("sections", "wanted"),
    [
        ({"encoder": "word2vec"}, set()),
        ({"encoder": "fast"}, ENCODERS),
        ({"encoder": "fast", "embed": {"teacher": "../bert"}}, set()),
        ({"headline": {"champion": "t5"}}, {FLAN_T5.name}),
    ],
)
def test_it_follows_a_workspaces_settings(hub, workspace, tiny_bert, monkeypatch, sections, wanted):
    workspace.root.with_name("bert").symlink_to(tiny_bert)
    configure(workspace, **sections)
    monkeypatch.chdir(workspace.root)
    crowdvoice.fetch("models")
    assert hub.asked == wanted


def test_it_gets_what_a_champion_from_other_settings_reads_with(hub, workspace, monkeypatch):
    # A name of its own, since a process keeps the transformers that it has loaded.
    monkeypatch.setitem(PINNED, "en", Checkpoint("older/encoder", "1" * 40))
    configure(workspace, encoder="best", sentiment={"methods": ["adapted"], "champion": "adapted"})
    add(workspace, make_opinions("shop", 40))
    run_stages(workspace, until="promote", capabilities=["sentiment"])
    configure(workspace, encoder="word2vec")
    assert any("older--encoder" in str(x) for x in crowdvoice.fetch("models", workspace.root))


@pytest.mark.parametrize(
    ("fault", "why"),
    [("cut", "peer closed"), ("refused", "403"), ("proxy", "403"), ("portal", "arrived damaged")],
)
def test_a_failed_download_is_one_message_and_the_next_heals(hub, monkeypatch, caplog, fault, why):
    hub.fault = fault
    monkeypatch.setattr(logging.getLogger("huggingface_hub"), "propagate", True)
    with monkeypatch.context() as patch:
        if fault == "proxy":
            set_endpoint(patch, hub.origin.replace("http", "https"))
            patch.setenv("https_proxy", hub.origin)
            patch.setenv("no_proxy", "none.invalid")
        with pytest.raises(CrowdvoiceError, match=rf"^Could not .*{why}.*--encoder word2vec.*\Z"):
            crowdvoice.fetch("models")
    assert not caplog.messages
    hub.fault = None
    huggingface_hub.close_session()
    assert (crowdvoice.fetch("models")[0] / FILES[0]).read_bytes() == hub.files[FILES[0]]


@pytest.mark.parametrize("name", ["model.safetensors", "tokenizer.json"])
def test_half_a_file_in_the_cache_is_downloaded_again(hub, name):
    path = crowdvoice.fetch("models")[0] / name
    path.write_bytes(hub.files[name][:-20])
    crowdvoice.fetch("models")
    assert path.read_bytes() == hub.files[name]
