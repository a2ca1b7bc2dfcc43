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
    from crowdvoice.api.quarantine import (
        drop_quarantined,
        list_quarantine,
        release_quarantined,
        show_quarantined,
    )
    from crowdvoice.api.rank import rank
    from crowdvoice.api.report import write_report
    from crowdvoice.api.running import run, serve
    from crowdvoice.api.sentiment import sentiment
    from crowdvoice.api.status import status
    from crowdvoice.api.suggest import suggest
    from crowdvoice.api.themes import themes
    from crowdvoice.api.upkeep import forget, prune, rollback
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
    "drop_quarantined": "quarantine",
    "fetch": "fetching",
    "forget": "upkeep",
    "headline": "headline",
    "import_files": "importing",
    "import_items": "importing",
    "init": "workspaces",
    "list_quarantine": "quarantine",
    "prune": "upkeep",
    "rank": "rank",
    "read": "importing",
    "release_quarantined": "quarantine",
    "rollback": "upkeep",
    "run": "running",
    "sentiment": "sentiment",
    "serve": "running",
    "show_quarantined": "quarantine",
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
    "drop_quarantined",
    "fetch",
    "forget",
    "headline",
    "import_files",
    "import_items",
    "init",
    "list_quarantine",
    "prune",
    "rank",
    "read",
    "release_quarantined",
    "rollback",
    "run",
    "sentiment",
    "serve",
    "show_quarantined",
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
