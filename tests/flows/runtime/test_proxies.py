"""Which addresses go through the user's proxy. Nothing here is requested."""

import os
from urllib.request import proxy_bypass_environment

import pytest
from scrapy import Request

from crowdvoice import UserError
from crowdvoice.core.proxies import proxy_for
from crowdvoice.crawlers.endings import CrawlError
from crowdvoice.crawlers.middleware import ChooseProxy
from crowdvoice.flows.runtime.launch import own_host_file, prefect_environment
from crowdvoice.flows.runtime.liveness import marked_alive

PROXY = "http://127.0.0.1:3128"
HOSTS = {"127.0.0.1", "localhost", "127.0.0.2", "10.0.0.5", "intranet", "reviews.test"}
LOOPBACK = {"127.0.0.1", "localhost"}


@pytest.fixture(autouse=True)
def _no_variables(monkeypatch):
    kept = {k: v for k, v in os.environ.items() if not k.lower().endswith(("_proxy", "_api_url"))}
    monkeypatch.setattr(os, "environ", kept)


def direct_hosts(workspace):
    os.environ.update(prefect_environment(workspace, {}))
    assert os.environ["NO_PROXY"] == os.environ["no_proxy"]
    return {host for host in HOSTS if proxy_bypass_environment(f"{host}:4200")}


@pytest.mark.parametrize(
    ("variables", "direct"),
    [
        ({}, LOOPBACK),
        ({"NO_PROXY": "intranet"}, LOOPBACK | {"intranet"}),
        ({"no_proxy": "intranet, "}, LOOPBACK | {"intranet"}),
        ({"NO_PROXY": "*"}, HOSTS),
        ({"PREFECT_API_URL": "http://127.0.0.2:4200/api"}, LOOPBACK | {"127.0.0.2"}),
        ({"PREFECT_API_URL": "http://reviews.test/api"}, LOOPBACK),
    ],
)
def test_a_flow_calls_only_loopback_and_the_users_exceptions_directly(workspace, variables, direct):
    os.environ.update(variables, HTTP_PROXY=PROXY)
    assert direct_hosts(workspace) == direct
    assert os.environ["HTTP_PROXY"] == PROXY


def test_the_workspaces_own_server_is_called_directly_on_any_host(workspace):
    os.environ["ALL_PROXY"] = PROXY
    with marked_alive(own_host_file(workspace), "10.0.0.5"):
        assert direct_hosts(workspace) == LOOPBACK | {"10.0.0.5"}


def test_a_proxy_that_prefect_cannot_set_up_is_named(workspace):
    os.environ["ALL_PROXY"] = "socks://me:secret@127.0.0.1:1080"
    with pytest.raises(UserError, match=r"ALL_PROXY names a socks:// proxy\. Give"):
        prefect_environment(workspace, {})


def test_a_crawl_does_not_go_round_a_socks_proxy():
    os.environ["ALL_PROXY"] = "socks5://127.0.0.1:1080"
    with pytest.raises(CrawlError, match="cannot use a SOCKS proxy"):
        ChooseProxy.process_request(None, Request("https://reviews.test/"))


@pytest.mark.parametrize("name", ["https_proxy", "HTTPS_PROXY", "ALL_PROXY"])
def test_a_crawl_uses_the_proxy_for_outside_addresses_only(name):
    os.environ.update({name: PROXY.removeprefix("http://"), "NO_PROXY": "intranet"})
    chosen = {host: proxy_for(f"https://{host}/") for host in HOSTS}
    assert chosen == dict.fromkeys(HOSTS) | {"10.0.0.5": PROXY, "reviews.test": PROXY}
