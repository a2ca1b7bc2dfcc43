"""A mistake gets one message with its cause and cure, and changes nothing."""

import re
import subprocess
import sys

import pytest

from crowdvoice.store.salts import workspace_salt
from tests.support import contents

MISTAKES = {
    "import absent.csv -w workspace": "absent.csv",
    "import reviews.csv -w workspace --map text=Body": "Body",
    "import reviews.csv -w workspace --map text": "has no '='",
    "import --items reviews.csv -w workspace --rating-max 5": "--items on its own",
    "import reviews.csv": "not a workspace.*crowdvoice init",
    "run -w workspace": "no reviews yet.*crowdvoice import",
    "init workspace": "a workspace already",
    "init reviews.csv": "is a file",
    "digest absent.csv": "absent.csv",
    "digest reviews.csv --method papr": "no method 'papr'. Did you mean 'paper'",
    "digest reviews.csv --words 0": "words: Input should be greater than or equal to 1",
    "digest reviews.csv --ratio 20": "ratio: Input should be less than or equal to 1",
    "digest reviews.csv --ratio 0.2 --words 9": "Give one of them",
    "digest reviews.csv --device tpu": "device: Input should be 'auto', 'cpu' or 'cuda'",
    "digest reviews.csv --seed -1": "seed: Input should be greater than or equal to 0",
    "digest reviews.csv --out digests.doc": r"\.parquet",
    "digest reviews.csv --out reviews.csv": "one of the files to read",
    "digest . --out reviews.csv": "one of the files to read",
    "rank absent.csv --train reviews.csv --out reviews.csv": "one of the files to read",
    "digest reviews.csv -w workspace": "no digest champion yet.*crowdvoice run",
    "digest reviews.csv -w workspace --method lead": "Drop -w",
    "rollback digets -w workspace": "Did you mean 'digest'",
    "rollback digest -w workspace": "no champion yet.*crowdvoice run",
    "rollback digest -w workspace --release": "is not held",
    "forget -w workspace": "--review ID.*--author NAME",
    "forget -w workspace --review r1": "No stored review has the id 'r1'",
    "forget -w workspace --author Nobody": "No stored review is by 'Nobody'",
    "quarantine drop 2024 -w workspace": "No entry is called '2024'.*quarantine list",
    "prune -w workspace --keep 0": "Give 1 or more",
    "bench digets": "Did you mean 'digest'",
}


def files(folder):
    return {path: data for path, data in contents(folder).items() if path.name != "lock"}


@pytest.mark.parametrize("line", MISTAKES)
def test_a_mistake_on_the_command_line(command, workspace, tmp_path, line):
    workspace_salt(workspace)
    before = files(tmp_path)
    assert re.fullmatch(f"error: .*{MISTAKES[line]}.*", command(line))
    assert files(tmp_path) == before


def test_a_mistyped_setting_stops_a_run_before_it_starts(command, workspace, tmp_path):
    command("import reviews.csv -w workspace")
    workspace.params.write_text("digest:\n  wrods: 50\n")
    before = files(tmp_path)
    assert "unknown setting 'wrods'. Did you mean 'words'?" in command("run -w workspace")
    assert files(tmp_path) == before


def test_help_loads_no_heavy_library():
    script = "import sys, crowdvoice.cli.main, crowdvoice.cli.app; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "typer" in loaded
    assert set(loaded).isdisjoint(["pandas", "pyarrow", "torch", "prefect", "dvc", "scrapy"])
