"""Keeps web pages from elsewhere away from a Prefect server of ours.

Whoever can make a deployment can run a command. Prefect's CORS and CSRF settings cover neither
websockets, nor a page whose own host name has been pointed at this machine (DNS rebinding).
"""

import socket
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from prefect.settings import get_current_settings
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from crowdvoice.core.proxies import is_loopback

CURE = "If that address is yours, list it in PREFECT_SERVER_CORS_ALLOWED_ORIGINS for `serve`."


class SameOrigin:
    """Wraps the app of a server that listens on `host`."""

    def __init__(self, app: ASGIApp, host: str) -> None:
        settings = get_current_settings()
        self.app = app
        self.is_on_network = not is_loopback(host) or host == "0.0.0.0"
        # Prefect's settings for a server behind a reverse proxy name its address too.
        listed = settings.server.api.cors_allowed_origins.split(",")
        addresses = [*listed, settings.ui_url or "", settings.server.ui.api_url or ""]
        self.origins = {_origin(each.strip()) for each in addresses if "://" in each}
        self.names = {host.lower(), *map(_host_name, self.origins)}
        if self.is_on_network:
            self.names |= {socket.gethostname().lower(), socket.getfqdn().lower()}
        self.is_open = "*" in listed
        # A page under another name does not have the password.
        self.has_password = bool(settings.server.api.auth_string)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self.app
        if scope["type"] != "lifespan" and (reason := self._refusal(Headers(scope=scope))):
            refusal = JSONResponse({"detail": f"{reason} {CURE}"}, 403)
            app = refusal if scope["type"] == "http" else WebSocketClose()
        await app(scope, receive, send)

    def _refusal(self, headers: Headers) -> str | None:
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        if self.is_open:
            return None
        if not (self.has_password or self._is_own(_host_name(f"//{host}"))):
            return f"This server does not answer as http://{host}."
        if origin in self.origins:
            return None
        if site := headers.get("sec-fetch-site"):
            is_link = headers.get("sec-fetch-dest") == "document" and origin is None
            is_foreign = site != "same-origin" and not is_link
        else:
            is_foreign = origin is not None and origin.partition("://")[2] != host
        return f"This server does not answer {origin or 'another site'}." if is_foreign else None

    def _is_own(self, name: str) -> bool:
        """Nobody on the internet can point an IP address, or a name with no dot, at us."""
        with suppress(ValueError):
            return bool(ip_address(name))
        return name in self.names or is_loopback(name) or (self.is_on_network and "." not in name)


def _origin(address: str) -> str:
    return "/".join(address.lower().split("/")[:3])


def _host_name(address: str) -> str:
    try:
        return urlsplit(address).hostname or address
    except ValueError:
        return address
