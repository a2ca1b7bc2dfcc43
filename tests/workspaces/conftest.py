import os
import subprocess
import sysconfig

import pytest


@pytest.fixture(scope="session")
def shell():
    """Runs a command as in an activated environment, and returns what it printed."""

    def run(folder, *command, succeeds=True, **variables):
        path = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
        # A developer's own Prefect server must not receive the tests' runs.
        own = {name: value for name, value in os.environ.items() if name != "PREFECT_API_URL"}
        done = subprocess.run(
            list(map(str, command)),
            cwd=folder,
            env={**own, "PATH": path, **variables},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert (done.returncode == 0) == succeeds, done.stdout
        return done.stdout

    return run
