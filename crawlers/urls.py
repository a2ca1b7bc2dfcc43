"""Comparing and shortening addresses."""

import re
from urllib.parse import urlsplit


def site_of(url: str) -> str:
    """Host and port. With or without "www." or TLS, it is one site."""
    return re.sub(r"^www\.|:(80|443)$", "", urlsplit(url).netloc.lower())


def site_path(url: str) -> str:
    """An address within its site. A crawl stays on one site, so this names a page."""
    parts = urlsplit(url)
    return (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
