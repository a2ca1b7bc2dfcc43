"""`crowdvoice serve`: a Prefect server, unless one is named, and the scheduler beside it."""

import logging
import os
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

import httpx
from filelock import FileLock, Timeout

from crowdvoice.core.errors import RunFailedError, UserError
from crowdvoice.core.messages import without_credentials
from crowdvoice.core.workspace import Workspace
from crowdvoice.flows.monitoring.notifications import check_addresses
from crowdvoice.flows.runtime.launch import (
    API_VARIABLE,
    NO_SERVER,
    OWN_SERVER_VARIABLE,
    own_host_file,
    prefect_environment,
    server_lock,
    serving_file,
    start,
    start_server,
)
from crowdvoice.flows.runtime.liveness import marked_alive

log = logging.getLogger(__name__)

START_SECONDS, POLL_SECONDS = 180, 0.25
SERVE_DEFAULTS = {"PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false"}


def serve(workspace: Workspace, host: str, port: int) -> None:
    """Returns only by an exception: an interrupt, or the death of the server or the scheduler."""
    if problem := check_addresses():
        raise UserError(f"{problem} Correct it, or unset it.")
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(workspace.local / "serving.lock", blocking=False))
        except Timeout:
            raise UserError(f"{workspace.root} is served already. Stop that one first.") from None
        processes = {}
        if is_own := not os.environ.get(API_VARIABLE):
            stack.enter_context(marked_alive(own_host_file(workspace), host))
        environment = prefect_environment(workspace, SERVE_DEFAULTS)
        with server_lock(workspace):
            if is_own:
                environment[API_VARIABLE] = _address(host, port) + "/api"
                environment[OWN_SERVER_VARIABLE] = "1"
                processes["Prefect's server"] = stack.enter_context(
                    _server(host, port, environment)
                )
            api = without_credentials(environment[API_VARIABLE])
            stack.enter_context(marked_alive(serving_file(workspace), api))
        log.info("Prefect's UI: %s", api.removesuffix("/api"))
        scheduler = start("serve", {"folder": str(workspace.root)}, environment)
        processes["The scheduler"] = stack.enter_context(scheduler)
        while not (dead := [name for name, each in processes.items() if each.poll() is not None]):
            time.sleep(POLL_SECONDS)
    assert scheduler.process.stdout
    ending = f"{dead[0]} ended ({processes[dead[0]].returncode}). Start it again."
    raise RunFailedError(scheduler.process.stdout.read().strip() or ending)


def _address(host: str, port: int) -> str:
    return f"http://{'127.0.0.1' if host == '0.0.0.0' else host}:{port}"


@contextmanager
def _server(host: str, port: int, environment: dict[str, str]) -> Iterator["subprocess.Popen[str]"]:
    try:
        listener = socket.create_server((host, port))
    except (OSError, OverflowError) as error:
        raise UserError(
            f"Cannot listen on {host}:{port} ({error}). Name another --port, or set "
            f"{API_VARIABLE} to use a server that runs already."
        ) from None
    with start_server(listener, host, environment) as server:
        _await_health(server, environment[API_VARIABLE])
        yield server


def _await_health(server: "subprocess.Popen[str]", api: str) -> None:
    deadline = time.monotonic() + START_SECONDS
    with httpx.Client(trust_env=False) as client:
        while server.poll() is None and time.monotonic() < deadline:
            with suppress(httpx.TransportError):
                if client.get(f"{api}/health").is_success:
                    return
            time.sleep(POLL_SECONDS)
    raise RunFailedError(NO_SERVER)
