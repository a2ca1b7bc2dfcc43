"""Review analysis on DataFrames and workspaces. docs/python.md describes each function."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from crowdvoice.core.errors import CrowdvoiceError, RunFailedError, UserError

if TYPE_CHECKING:
    from crowdvoice.api.benchmark import benchmark
    from crowdvoice.api.crawling import crawl
    from crowdvoice.api.digest import digest
    from crowdvoice.api.fetching import fetch
    from crowdvoice.api.headline import headline
    from crowdvoice.api.importing import import_files, import_items, read
    from crowdvoice.api.rank import rank
    from crowdvoice.api.report import write_report
    from crowdvoice.api.running import run
    from crowdvoice.api.sentiment import sentiment
    from crowdvoice.api.status import status
    from crowdvoice.api.suggest import suggest
    from crowdvoice.api.themes import themes
    from crowdvoice.api.workspaces import init

# These dependencies read their telemetry switches when they are imported.
for _name, _value in {
    "DO_NOT_TRACK": "1",
    "DVC_NO_ANALYTICS": "1",
    "GX_ANALYTICS_ENABLED": "false",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
}.items():
    os.environ.setdefault(_name, _value)

# Loaded on first use, so that `crowdvoice --help` does not wait for pandas.
_API_MODULES = {
    "benchmark": "benchmark",
    "crawl": "crawling",
    "digest": "digest",
    "fetch": "fetching",
    "headline": "headline",
    "import_files": "importing",
    "import_items": "importing",
    "init": "workspaces",
    "rank": "rank",
    "read": "importing",
    "run": "running",
    "sentiment": "sentiment",
    "status": "status",
    "suggest": "suggest",
    "themes": "themes",
    "write_report": "report",
}

__all__ = [
    "CrowdvoiceError",
    "RunFailedError",
    "UserError",
    "benchmark",
    "crawl",
    "digest",
    "fetch",
    "headline",
    "import_files",
    "import_items",
    "init",
    "rank",
    "read",
    "run",
    "sentiment",
    "status",
    "suggest",
    "themes",
    "write_report",
]


def __getattr__(name: str) -> Any:
    if name not in _API_MODULES:
        raise AttributeError(f"module 'crowdvoice' has no attribute {name!r}")
    return getattr(import_module(f"crowdvoice.api.{_API_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
