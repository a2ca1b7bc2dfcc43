"""Prefect's server behind our guard, on a listening socket that it inherits.

`serve` keeps one, with the UI. Any other run has one for its own length: Prefect's temporary server
would start only after the flow's imports, and has the flow import the server too.
"""

import asyncio
import gc
import socket
import sys
from datetime import timedelta

# Longer than a run waits between two renewals.
LEASE_GRACE = timedelta(minutes=10)


async def extend_leases() -> None:
    """No run could renew its lease while the server was down, and losing it would end the run."""
    from prefect.server.concurrency.lease_storage import get_concurrency_lease_storage

    leases = get_concurrency_lease_storage()
    for lease in [*await leases.read_active_lease_ids(), *await leases.read_expired_lease_ids()]:
        await leases.renew_lease(lease, LEASE_GRACE)


def serve(listener: socket.socket, host: str) -> None:
    """Until SIGTERM."""
    # Nearly all that the imports make stays in use.
    gc.disable()
    import uvicorn
    from prefect.server.api.server import create_app
    from prefect.settings import get_current_settings

    from crowdvoice.flows.runtime.same_origin import SameOrigin

    settings = get_current_settings().server
    app = SameOrigin(create_app(ephemeral=not settings.ui.enabled, final=True), host)
    asyncio.run(extend_leases())
    config = uvicorn.Config(
        app,
        timeout_keep_alive=settings.api.keepalive_timeout,
        ws_ping_interval=settings.api.websocket_ping_interval,
        ws_ping_timeout=settings.api.websocket_ping_timeout,
        log_level=settings.logging_level.lower(),
    )
    gc.freeze()
    gc.enable()
    uvicorn.Server(config).run([listener])


if __name__ == "__main__":
    serve(socket.socket(fileno=int(sys.argv[1])), sys.argv[2])
