"""The flow's process. It logs to stderr; on failure, stdout holds the message for the user."""

import json
import os
import sys
from typing import Any

from prefect.client.orchestration import get_client

from crowdvoice.core.errors import CrowdvoiceError, UserError
from crowdvoice.core.progress import log_to_stderr
from crowdvoice.core.workspace import Workspace
from crowdvoice.flows.pipeline import pipeline


def run_flow(arguments: dict[str, Any]) -> None:
    workspace = Workspace.open(arguments["folder"])
    # Taken before the flow takes it, since two passing servers must not share one database.
    with workspace.lock():
        os.environ.update(workspace.child_environment())
        with get_client(sync_client=True) as client:
            if problem := client.api_healthcheck():
                raise UserError(
                    f"Prefect does not answer at {client.api_url} ({problem}). Start that server, "
                    "or unset PREFECT_API_URL."
                )
        pipeline(**arguments)


if __name__ == "__main__":
    log_to_stderr()
    try:
        run_flow(json.loads(sys.argv[1]))
    except KeyboardInterrupt:
        sys.exit(130)
    except (CrowdvoiceError, OSError) as error:
        sys.stdout.write(str(error))
        sys.exit(1)
