"""Starts the flow in a process of its own, since Prefect reads its settings once, on import."""

import json
import logging
import os
import socket
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies

from filelock import FileLock

from crowdvoice.config.params import load_settings
from crowdvoice.core.disk import adjust_reserve, require_space
from crowdvoice.core.errors import CrowdvoiceError, RunFailedError, UserError
from crowdvoice.core.proxies import bypassing_proxy, is_loopback
from crowdvoice.core.workspace import LOCK_HELD_VARIABLE, Workspace
from crowdvoice.flows.cron import check_schedules
from crowdvoice.flows.monitoring.conclusion import conclude
from crowdvoice.flows.monitoring.notifications import notify
from crowdvoice.flows.monitoring.records import RunRecord
from crowdvoice.flows.plan import plan_stages
from crowdvoice.flows.runtime.liveness import is_alive
from crowdvoice.flows.runtime.process_group import ProcessGroup
from crowdvoice.store.journal import Store
from crowdvoice.tasks.collect import require_locked_parts

log = logging.getLogger(__name__)

API_VARIABLE = "PREFECT_API_URL"
# Set for the scheduler when `serve` has started the server itself.
OWN_SERVER_VARIABLE = "CROWDVOICE_OWN_SERVER"
# Set for a flow whose server ends with it.
TEMPORARY_VARIABLE = "CROWDVOICE_TEMPORARY_SERVER"
LOOPBACK = "127.0.0.1"
TEMPORARY_SERVER = {
    # No flow of ours uses a block.
    "PREFECT_API_BLOCKS_REGISTER_ON_START": "false",
    "PREFECT_MEMOIZE_BLOCK_AUTO_REGISTRATION": "false",
    "PREFECT_SERVER_SERVICES_EVENT_PERSISTER_BATCH_SIZE": "200",
    # Automations need a server that lasts.
    "PREFECT_SERVER_SERVICES_TRIGGERS_ENABLED": "false",
    "PREFECT_SERVER_LOGGING_LEVEL": "ERROR",
    "PREFECT_UI_ENABLED": "false",
}
# The user's own environment wins over each of these.
RUN_DEFAULTS = {"PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "CRITICAL"}
SERVER_DEFAULTS = {
    # The UI asks the host that it came from, so that it also works through a tunnel.
    "PREFECT_UI_API_URL": "/api",
    # By default, each state of each task is a transaction of its own.
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_BATCH_SIZE": "1000",
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_FLUSH_INTERVAL": "1",
    # Prefect's own default lets any web page call the server.
    "PREFECT_SERVER_CORS_ALLOWED_ORIGINS": "",
    "PREFECT_SERVER_CSRF_PROTECTION_ENABLED": "true",
    # In memory, a restart would lose the lease of a worker's run, and so end that run.
    "PREFECT_SERVER_CONCURRENCY_LEASE_STORAGE": (
        "prefect.server.concurrency.lease_storage.filesystem"
    ),
}
PROXY_SCHEMES = ("http", "https", "socks5", "socks5h")
NO_SERVER = "Prefect's server did not start. Its own message is above, if it gave one."


def serving_file(workspace: Workspace) -> Path:
    """Present while `crowdvoice serve` runs, with its server's address."""
    return workspace.local / "serving"


def served_api(workspace: Workspace) -> str | None:
    path = serving_file(workspace)
    return path.read_text() if is_alive(path) else None


def own_host_file(workspace: Workspace) -> Path:
    """Present while `serve` runs a server of its own, with the host that it listens on."""
    return workspace.local / "own_host"


def server_lock(workspace: Workspace) -> FileLock:
    """Keeps two servers off one database. A temporary one holds it, and `serve` while it starts.

    The workspace lock would not do: a worker's run holds that, and needs the server back.
    """
    return FileLock(workspace.local / "server.lock")


def prefect_environment(workspace: Workspace, defaults: Mapping[str, str]) -> dict[str, str]:
    home = workspace.local / "prefect"
    if "?" in str(home) and not {"PREFECT_HOME", API_VARIABLE} & set(os.environ):
        raise UserError(
            "Prefect cannot keep its database under a path with a ? in it. Rename that folder, "
            "or set PREFECT_HOME."
        )
    _require_usable_proxies()
    home.mkdir(parents=True, exist_ok=True)
    environment = {**SERVER_DEFAULTS, **defaults, "PREFECT_HOME": str(home), **os.environ}
    return environment | bypassing_proxy(*_own_hosts(workspace, environment))


def _require_usable_proxies() -> None:
    """Prefect's client sets up every proxy that is named, even one that it will not use."""
    proxies = {} if "*" in getproxies().get("no", "").split(",") else getproxies()
    for name in ("http", "https", "all"):
        scheme, found, _ = proxies.get(name, "").lower().partition("://")
        if found and scheme not in PROXY_SCHEMES:
            raise UserError(
                f"Prefect cannot start while {name.upper()}_PROXY names a {scheme}:// proxy. "
                "Give one that starts with http://, https:// or socks5://, or unset it."
            )


def _own_hosts(workspace: Workspace, environment: Mapping[str, str]) -> Iterator[str]:
    if is_alive(path := own_host_file(workspace)):
        yield path.read_text()
    with suppress(ValueError):
        if is_loopback(host := urlsplit(environment.get(API_VARIABLE, "")).hostname or ""):
            yield host


def start(command: str, arguments: dict[str, Any], environment: Mapping[str, str]) -> ProcessGroup:
    module = [sys.executable, "-P", "-m", "crowdvoice.flows", command, json.dumps(arguments)]
    return ProcessGroup(module, env=environment, stdout=subprocess.PIPE)


def launch(workspace: Workspace, stages: Sequence[str], retrain: bool, crawl: bool) -> RunRecord:
    _refuse_mistakes(workspace, stages, crawl)
    folder = str(workspace.root)
    arguments = {"folder": folder, "stages": stages, "retrain": retrain, "crawl": crawl}
    # Taken here, so that the record which the run leaves is its own.
    with workspace.lock():
        launched = RunRecord(started=datetime.now(UTC))
        failure = _run_flow(workspace, arguments)
        record = RunRecord.find(workspace)
        if record is None or record.started < launched.started:
            launched.fail("run", failure or "The flow did not start.")
            notes = conclude(workspace, record := launched)
        else:
            # A flow that was killed could not tell of it.
            notes = [note] if not record.ended and (note := notify(workspace)) else []
    for note in notes:
        log.info("%s", note)
    if record.failures or not record.ended:
        raise RunFailedError("\n".join(record.errors) or failure)
    return record


def _refuse_mistakes(workspace: Workspace, stages: Sequence[str], crawl: bool) -> None:
    """Before Prefect takes its time to start."""
    try:
        settings = load_settings(workspace.params).pipeline
        check_schedules(settings.schedules)
    except UserError:
        # Under cron, nobody reads the message.
        notify(workspace)
        raise
    if stages:
        plan_stages(workspace, stages)
    has_reviews = bool(Store(workspace).parts())
    # The flow always checks this. Here it is worth its second only in a clone that looks unpulled.
    if not (has_reviews and workspace.raw.exists()):
        require_locked_parts(workspace)
    if (
        not has_reviews
        and not (crawl and settings.sources)
        and not (settings.inboxes or settings.databases)
    ):
        raise UserError(
            f"{workspace.root} has no reviews yet. Add some with `crowdvoice import FILE`, or list "
            "sources, inboxes or databases in params.yaml."
        )


def _run_flow(workspace: Workspace, arguments: dict[str, Any]) -> str | None:
    """Why it failed, if it did."""
    with ExitStack() as stack:
        try:
            adjust_reserve(workspace)
            require_space(workspace)
            stack.enter_context(lock := server_lock(workspace))
            served = {API_VARIABLE: api} if (api := served_api(workspace)) else {}
            environment = prefect_environment(workspace, RUN_DEFAULTS | served)
            server = None
            if environment.get(API_VARIABLE):
                lock.release()
            else:
                listener = socket.create_server((LOOPBACK, 0))
                api = f"http://{LOOPBACK}:{listener.getsockname()[1]}/api"
                server = stack.enter_context(
                    start_server(listener, LOOPBACK, environment | TEMPORARY_SERVER)
                )
                environment |= {API_VARIABLE: api, TEMPORARY_VARIABLE: "1"}
        except (CrowdvoiceError, OSError) as error:
            return str(error)
        environment[LOCK_HELD_VARIABLE] = str(workspace.root)
        with start("run", arguments, environment) as flow:
            if not flow.wait():
                return None
        if server and server.poll() is not None:
            return NO_SERVER
    assert flow.stdout
    return flow.stdout.read().strip() or f"The flow died ({flow.returncode})."


def start_server(
    listener: socket.socket, host: str, environment: Mapping[str, str]
) -> ProcessGroup:
    """A request that comes before it is ready waits in the socket."""
    with listener:
        handle = listener.fileno()
        command = [sys.executable, "-P", "-m", "crowdvoice.flows.runtime.server", str(handle), host]
        return ProcessGroup(command, env=environment, stdout=subprocess.DEVNULL, pass_fds=[handle])
