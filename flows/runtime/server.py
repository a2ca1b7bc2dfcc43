"""Prefect's server and UI for `crowdvoice serve`: `prefect server start`, behind our guard."""

import asyncio
import sys
from datetime import timedelta

import uvicorn
from prefect.server.api.server import create_app
from prefect.server.concurrency.lease_storage import get_concurrency_lease_storage
from prefect.settings import get_current_settings

from crowdvoice.flows.runtime.same_origin import SameOrigin

# Longer than a run waits between two renewals.
LEASE_GRACE = timedelta(minutes=10)


async def extend_leases() -> None:
    """No run could renew its lease while the server was down, and losing it would end the run."""
    leases = get_concurrency_lease_storage()
    for lease in [*await leases.read_active_lease_ids(), *await leases.read_expired_lease_ids()]:
        await leases.renew_lease(lease, LEASE_GRACE)


def serve(host: str, port: int) -> None:
    """Until SIGTERM."""
    settings = get_current_settings().server
    app = SameOrigin(create_app(final=True), host)
    asyncio.run(extend_leases())
    uvicorn.run(
        app,
        host=host,
        port=port,
        timeout_keep_alive=settings.api.keepalive_timeout,
        ws_ping_interval=settings.api.websocket_ping_interval,
        ws_ping_timeout=settings.api.websocket_ping_timeout,
        log_level=settings.logging_level.lower(),
    )


if __name__ == "__main__":
    serve(sys.argv[1], int(sys.argv[2]))
