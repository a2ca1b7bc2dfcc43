"""A process with Prefect in it. It logs to stderr; on failure, stdout holds the user's message."""

import gc
import json
import os
import sys
from typing import Any

from httpx import HTTPError

from crowdvoice.core.errors import CrowdvoiceError, UserError
from crowdvoice.core.messages import without_credentials
from crowdvoice.core.process import set_up_process
from crowdvoice.core.proxies import proxy_for


def main(command: str, arguments: dict[str, Any]) -> None:
    # Nearly all that the imports make stays in use, and need not be searched again, even at exit.
    gc.disable()
    from prefect.client.orchestration import get_client

    from crowdvoice.core.workspace import Workspace
    from crowdvoice.flows.pipeline import pipeline

    gc.freeze()
    gc.enable()
    with get_client(sync_client=True) as client:
        if problem := client.api_healthcheck():
            cure = "Start that server, or unset PREFECT_API_URL."
            if proxy_for(str(client.api_url)):
                cure += (
                    f" It was called through your proxy, as NO_PROXY lacks {client.api_url.host}."
                )
            raise UserError(f"Prefect does not answer at {client.api_url} ({problem}). {cure}")
    if command == "serve":
        from crowdvoice.flows.runtime.scheduler import serve_deployments

        # The runs' logs go to stderr with the rest.
        os.dup2(2, 1)
        serve_deployments(Workspace.open(arguments["folder"]))
    else:
        # The record says how it went.
        pipeline(**arguments, return_state=True)


if __name__ == "__main__":
    set_up_process()
    verdict = os.dup(1)
    try:
        main(sys.argv[1], json.loads(sys.argv[2]))
    except KeyboardInterrupt:
        sys.exit(130)
    except (CrowdvoiceError, OSError, HTTPError) as error:
        os.write(verdict, without_credentials(str(error)).encode(errors="replace"))
        sys.exit(1)
