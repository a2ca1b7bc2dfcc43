"""A real PostgreSQL and a real S3 server on loopback. `make servers` installs them."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import pytest

from tests.workspaces.support import free_port, until

PASSWORD = "p@ss/w0rd-of-the-tests"
SEARCH_PATH = os.pathsep.join([str(Path(sys.prefix, "servers", "bin")), os.environ["PATH"]])


def program(name):
    return shutil.which(name, path=SEARCH_PATH) or pytest.skip(f"needs {name}: run `make servers`")


@contextmanager
def running(*command, **options):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, **quiet, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def postgres():
    """Its port. The user `owner` has the PASSWORD."""
    port = free_port()
    # PostgreSQL refuses to run as root.
    user = {"user": "nobody"} if os.geteuid() == 0 else {}
    with TemporaryDirectory() as folder:
        (secret := Path(folder, "secret")).write_text(PASSWORD)
        if user:
            shutil.chown(folder, "nobody")
        data, access = f"--pgdata={folder}/data", ["--auth=scram-sha-256", f"--pwfile={secret}"]
        make = [
            program("initdb"),
            data,
            *access,
            "--username=owner",
            "--encoding=UTF8",
            "--no-sync",
        ]
        subprocess.run(make, check=True, capture_output=True, cwd=folder, **user)
        where = ["-D", f"{folder}/data", "-h", "127.0.0.1", "-p", str(port), "-k", ""]
        with running(program("postgres"), *where, "-F", cwd=folder, **user):
            ask = [program("pg_isready"), "--quiet", "--host=127.0.0.1", f"--port={port}"]
            until(lambda: subprocess.run(ask).returncode == 0, pause=0.05)
            yield port


@contextmanager
def object_store():
    """The environment that leads to it. It has the bucket `shop`."""
    address = f"127.0.0.1:{free_port()}"
    keys = {"MINIO_ROOT_USER": "owner", "MINIO_ROOT_PASSWORD": PASSWORD}
    quiet = {"MINIO_BROWSER": "off", "MINIO_UPDATE": "off"}

    def is_ready():
        with suppress(httpx.TransportError):
            return httpx.get(f"http://{address}/minio/health/cluster", trust_env=False).is_success

    with TemporaryDirectory() as folder:
        Path(folder, "shop").mkdir()
        command = program("minio"), "server", "--quiet", "--address", address, folder
        with running(
            *command, env=keys | quiet | {"HOME": folder + "/.home", "PATH": os.environ["PATH"]}
        ):
            until(is_ready, pause=0.05)
            yield {
                "AWS_ENDPOINT_URL": f"http://{address}",
                "AWS_ACCESS_KEY_ID": "owner",
                "AWS_SECRET_ACCESS_KEY": PASSWORD,
                "AWS_DEFAULT_REGION": "us-east-1",
                "AWS_EC2_METADATA_DISABLED": "true",
                "NO_PROXY": "127.0.0.1",
            }
