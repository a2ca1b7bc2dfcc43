"""Starts the flow in a process of its own, since Prefect reads its settings once, on import."""

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from datetime import UTC, datetime

from crowdvoice.core.errors import RunFailedError
from crowdvoice.core.workspace import Workspace
from crowdvoice.flows.record import RunRecord

# The user's own environment wins over each of these.
PREFECT_DEFAULTS = {
    # Without PREFECT_API_URL, a server starts on 127.0.0.1 for the length of the run.
    "PREFECT_SERVER_EPHEMERAL_ENABLED": "true",
    "PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS": "180",
    "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "CRITICAL",
}


def launch(workspace: Workspace, stages: Sequence[str], retrain: bool, crawl: bool) -> RunRecord:
    launched = datetime.now(UTC)
    arguments = {
        "folder": str(workspace.root),
        "stages": stages,
        "retrain": retrain,
        "crawl": crawl,
    }
    home = workspace.local / "prefect"
    home.mkdir(parents=True, exist_ok=True)
    process = subprocess.run(
        [sys.executable, "-P", "-m", "crowdvoice.flows", json.dumps(arguments)],
        env={**PREFECT_DEFAULTS, "PREFECT_HOME": str(home), **os.environ},
        stdout=subprocess.PIPE,
        text=True,
    )
    record = RunRecord.find(workspace)
    if process.returncode or record is None or record.started < launched:
        raise RunFailedError(process.stdout.strip() or f"The flow died ({process.returncode}).")
    return record
