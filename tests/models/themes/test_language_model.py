"""Against a stand-in for an OpenAI-compatible server, on loopback."""

import json
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest

from crowdvoice import UserError
from crowdvoice.config.section import parse_section
from crowdvoice.core.parquet import to_frame
from crowdvoice.models.catalogue import CAPABILITIES
from crowdvoice.models.encoders.cache import EncodingCache
from crowdvoice.models.model import fit_model
from crowdvoice.models.themes.points import language_model
from crowdvoice.models.themes.settings import KEY_VARIABLE, LanguageModel, ThemeSettings
from crowdvoice.models.training.context import Context, Request, StepBudget
from tests.support import informed, make_complaints, prepared

THEMES = CAPABILITIES["themes"]
NAMES = {
    "advert": '{"name": "too many ads"}',
    "crash": '{"name": "Everything is wonderful here"}',
    "price": '{"name": "Too expensive <script>"}',
    "easy": "Sure! Here is a name.",
}
pytestmark = pytest.mark.xdist_group("models")


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.asked.append((self.path, self.headers["Authorization"], body))
        data = body["messages"][1]["content"]
        is_pair = "first" in json.loads(data)
        content = '{"is_same": true}' if is_pair else next(v for k, v in NAMES.items() if k in data)
        self.send_response(self.server.status)
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": {"content": content}}]}).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.status = [], 200
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def train(server, tmp_path):
    rows = prepared(make_complaints())
    plain = informed(THEMES, rows, Request(ThemeSettings(), cache=EncodingCache(tmp_path / "e")))

    def sizes(is_on=True, previous=None):
        address = f"http://127.0.0.1:{server.server_port}/v1/" if is_on else None
        request = replace(plain, options=ThemeSettings(language_model={"address": address}))
        context = Context(request, None, 0, StepBudget(1))
        model = fit_model(THEMES, "points", rows[:0], rows, context, previous=previous)
        return model, to_frame(model.predict(rows, request)).groupby("point").size().to_dict()

    return sizes


def test_only_a_plain_and_true_name_is_used_and_it_is_marked_and_counts_stay(
    train, server, monkeypatch
):
    monkeypatch.setenv(KEY_VARIABLE, "secret")
    _, without = train(is_on=False)
    assert server.asked == []
    model, named = train()
    assert set(named) - set(without) == {"Too many ads (generated name)"}
    assert sorted(named.values()) == sorted(without.values())
    assert {each[:2] for each in server.asked} == {("/v1/chat/completions", "Bearer secret")}
    assert all("crash" not in body["messages"][0]["content"] for *_, body in server.asked)

    server.asked.clear()
    assert (train()[1], server.asked) == (named, [])
    assert train(is_on=False, previous=model)[1] == without


def test_it_can_merge_only_points_that_are_close_and_of_one_side(train, monkeypatch):
    assert len(train()[1]) == 4
    monkeypatch.setattr(language_model, "LEAST_COSINE_TO_MERGE", -0.9)
    assert len(train()[1]) == 2


def test_a_server_that_fails_is_named(train, server):
    server.status = 401
    with pytest.raises(UserError, match=r"127\.0\.0\.1.*status 401"):
        train()


def test_an_address_whose_port_is_no_number_is_named():
    chat = language_model.Chat(LanguageModel(address="http://127.0.0.1:PORT/v1"), None)
    with pytest.raises(UserError, match=r"PORT.*cannot be reached"):
        chat.ask(language_model.NAMING, {}, language_model.Name)


@pytest.mark.parametrize("address", ["localhost:8080", "http://me:key@127.0.0.1/v1", ""])
def test_an_address_with_no_scheme_or_with_a_secret_is_refused(address):
    with pytest.raises(UserError, match="the address must"):
        parse_section(ThemeSettings, {"language_model": {"address": address}})
