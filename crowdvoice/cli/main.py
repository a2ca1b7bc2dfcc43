"""The `crowdvoice` command. Command modules import the API only when run, to keep --help quick."""

import logging
import sys
from importlib import import_module

from crowdvoice.cli.common import app
from crowdvoice.core.errors import CrowdvoiceError

COMMAND_MODULES = ("workspaces", "importing", "crawling", "fetching")

for _module in COMMAND_MODULES:
    import_module(f"crowdvoice.cli.{_module}")


def main() -> None:
    log = logging.getLogger("crowdvoice")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        app(prog_name="crowdvoice")
    except (CrowdvoiceError, OSError) as error:
        sys.exit(f"error: {error}")
