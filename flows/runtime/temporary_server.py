"""Prefect's server for the length of one run, on a listening socket that it inherits.

Prefect's own temporary server would start only after the flow's imports, and has the flow import
the server too. This uses some of Prefect's internals, so Prefect is pinned and the tests run it.
"""

import asyncio
import gc
import os
import socket
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

DRAIN_POLL_SECONDS = 0.02
USED_ROUTERS = ("admin", "csrf_token", "events", "logs", "flows", "flow_runs", "artifacts")
SETTINGS = {
    # `_migrate` sees to that.
    "PREFECT_API_DATABASE_MIGRATE_ON_START": "false",
    # No flow of ours uses a block.
    "PREFECT_API_BLOCKS_REGISTER_ON_START": "false",
    "PREFECT_MEMOIZE_BLOCK_AUTO_REGISTRATION": "false",
    # By default, each state of each task is a transaction of its own.
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_BATCH_SIZE": "1000",
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_FLUSH_INTERVAL": "2",
    "PREFECT_SERVER_SERVICES_EVENT_PERSISTER_BATCH_SIZE": "200",
    # Automations need a server that lasts.
    "PREFECT_SERVER_SERVICES_TRIGGERS_ENABLED": "false",
    "PREFECT_UI_ENABLED": "false",
}


async def serve(listener: socket.socket) -> None:
    """Until SIGTERM."""
    # Prefect reads its settings on import.
    import uvicorn
    from prefect.server import api
    from prefect.server.utilities.messaging.memory import Topic

    from crowdvoice.flows.runtime.same_origin import SameOrigin

    class Server(uvicorn.Server):
        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            """A task's states come as events, and Prefect would drop those still in its queues."""
            queues = [each._queue for each in Topic.by_name("events")._subscriptions]
            while not all(queue.empty() for queue in queues):
                await asyncio.sleep(DRAIN_POLL_SECONDS)
            await super().shutdown(sockets)

    await _migrate()
    # FastAPI builds each router that a request passes on the way to its own.
    first = [getattr(api, name).router for name in USED_ROUTERS]
    rest = [each for each in api.server.API_ROUTERS if not any(each is one for one in first)]
    api.server.API_ROUTERS = cast(Any, (*first, *rest))
    app = SameOrigin(api.server.create_app(ephemeral=True), listener.getsockname()[0])
    config = uvicorn.Config(app, log_level="error", lifespan="on")
    gc.freeze()
    gc.enable()
    await Server(config).serve([listener])


async def _migrate() -> None:
    """Alembic loads every migration to find that none is due, so a note says what it last did."""
    import prefect
    from prefect.server.database import provide_database_interface
    from sqlalchemy import text
    from sqlalchemy.exc import DBAPIError

    database = provide_database_interface()

    async def standing() -> str:
        with suppress(DBAPIError):
            async with (await database.engine()).connect() as connection:
                revision = await connection.scalar(text("SELECT version_num FROM alembic_version"))
                return f"{prefect.__version__} {revision}"
        return "no tables"

    note = Path(os.environ["PREFECT_HOME"], "migrated")
    if not note.exists() or note.read_text() != await standing():
        await database.create_db()
        with suppress(OSError):
            note.write_text(await standing())


if __name__ == "__main__":
    os.environ.update(SETTINGS)
    # Nearly all that the imports make stays in use.
    gc.disable()
    asyncio.run(serve(socket.socket(fileno=int(sys.argv[1]))))
