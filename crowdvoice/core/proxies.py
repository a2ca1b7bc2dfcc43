"""Which calls go through the user's proxy. A proxy cannot reach this machine's loopback."""

import os
from ipaddress import ip_address
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

LOOPBACK_HOSTS = ("127.0.0.1", "localhost", "::1")


def is_loopback(host: str) -> bool:
    try:
        address = ip_address(host)
    except ValueError:
        return host.rpartition(".")[2] == "localhost"
    return address.is_loopback or address.is_unspecified


def proxy_for(url: str) -> str | None:
    """The proxy for an address, if any. One that speaks HTTP goes before a SOCKS one."""
    parts, proxies = urlsplit(url), getproxies()
    if is_loopback(parts.hostname or "") or proxy_bypass(parts.netloc):
        return None
    given = filter(None, [proxies.get(parts.scheme), proxies.get("all")])
    addresses = (proxy if "://" in proxy else f"http://{proxy}" for proxy in given)
    return min(addresses, key=lambda address: address.startswith("socks"), default=None)


def bypassing_proxy(*hosts: str) -> dict[str, str]:
    """The variables with which libraries call loopback and `hosts` directly."""
    if not any(name.lower().endswith("_proxy") for name in os.environ):
        # On macOS, any of them would turn off the system's own proxy settings.
        return {}
    listed = os.environ.get("no_proxy", os.environ.get("NO_PROXY", "")).split(",")
    direct = dict.fromkeys(filter(None, [*map(str.strip, listed), *LOOPBACK_HOSTS, *hosts]))
    # To Python, a star stands for every host only when it is alone.
    return dict.fromkeys(("no_proxy", "NO_PROXY"), "*" if "*" in direct else ",".join(direct))
