"""Whom the guard lets through, in this process. test_serving.py tries it on the real servers."""

import asyncio

import httpx
import pytest
from starlette.responses import Response

OWN, PUBLIC = "http://127.0.0.1:4200", "https://flows.shop.test"
LISTED = {"PREFECT_SERVER_CORS_ALLOWED_ORIGINS": PUBLIC}
PASSWORD = {"PREFECT_SERVER_API_AUTH_STRING": "me:secret"}


def is_answered(url, headers, host="127.0.0.1", **given):
    from prefect import settings

    from crowdvoice.flows.runtime.launch import SERVER_DEFAULTS
    from crowdvoice.flows.runtime.same_origin import SameOrigin

    values = {getattr(settings, name): value for name, value in (SERVER_DEFAULTS | given).items()}
    with settings.temporary_settings(values):
        transport = httpx.ASGITransport(SameOrigin(Response(), host))
    reply = asyncio.run(httpx.AsyncClient(transport=transport).get(url, headers=headers))
    return reply.is_success


@pytest.mark.parametrize(
    ("url", "headers", "expected"),
    [
        (OWN, {}, True),
        # Through a tunnel.
        ("http://localhost:9000", {"Origin": "http://localhost:9000"}, True),
        # Behind a reverse proxy that gives the server its own name.
        (OWN, {"Origin": PUBLIC, "Sec-Fetch-Site": "same-origin"}, True),
        (OWN, {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, True),
        (OWN, {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "iframe"}, False),
        (OWN, {"Origin": "http://127.0.0.1:8000"}, False),
        (OWN, {"Origin": "null"}, False),
        (PUBLIC, {}, False),
        (PUBLIC, {"Origin": PUBLIC, "Sec-Fetch-Site": "same-origin"}, False),
        ("http://127.0.0.1.shop.test", {}, False),
        ("http://scheduler:4200", {}, False),
    ],
)
def test_by_default_only_its_own_pages_and_programs_get_through(url, headers, expected):
    assert is_answered(url, headers) == expected


def test_on_a_network_a_worker_may_use_a_plain_name_or_an_address(monkeypatch):
    monkeypatch.setattr("socket.getfqdn", lambda: "box.shop.test")
    urls = ["http://scheduler:4200", "http://10.0.0.5:4200", "http://box.shop.test", PUBLIC]
    assert [is_answered(url, {}, "0.0.0.0") for url in urls] == [True, True, True, False]


@pytest.mark.parametrize("given", [LISTED, PASSWORD, {"PREFECT_UI_API_URL": f"{PUBLIC}/api"}])
def test_the_owner_can_give_it_another_name_and_other_pages_stay_out(given):
    assert is_answered(PUBLIC, {"Origin": PUBLIC}, **given)
    assert not is_answered(PUBLIC, {"Origin": "https://elsewhere.test"}, **given)
