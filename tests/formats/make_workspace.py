"""Stores a small workspace in the current format, which every later release must then open.

Run it once for each new format version, and keep the older archives:
python -m tests.formats.make_workspace
"""

import subprocess
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

import crowdvoice
from crowdvoice.core.files import FORMAT_VERSION
from crowdvoice.core.workspace import Workspace
from crowdvoice.models.catalogue import CAPABILITIES
from tests.support import add, make_comments, make_reviews, make_titled
from tests.workspaces.support import deliver, environment

OWN_STAGE = "  # To the warehouse.\n  load:\n    cmd: 'true'\n    deps: [data/insights]\n"
PARAMS = """\
# Our own settings.
seed: 7
encoder: word2vec
inboxes: [{folder: inbox, rating_max: 5, settle_seconds: 0, quiet_days: 100000}]
embed: {dimensions: 8, epochs: 2}
schedules: {refresh: "15 7 * * *", timezone: Asia/Tokyo}
"""
FORGOTTEN = "gadgets-0-0-0"
# Other programs' files, and what DVC has twice.
LEFT_OUT = (".git", ".dvc/cache", ".dvc/tmp", ".crowdvoice/prefect", "data/report")


def fill(workspace):
    """Each capability's default method, and one of each thing that a command can leave."""
    best = {name: next(iter(each.methods)) for name, each in CAPABILITIES.items()}
    sections = [f"{name}: {{methods: [{m}], champion: {m}}}\n" for name, m in best.items()]
    workspace.params.write_text(PARAMS + "".join(sections))
    workspace.graph.write_text(workspace.graph.read_text() + OWN_STAGE)
    (workspace.root / "inbox").mkdir()
    deliver(workspace, "first", make_reviews())
    add(workspace, make_titled(30).assign(source="titled"))
    add(workspace, make_comments(each=5))
    add(workspace, make_reviews(items=2, seed=1).assign(source="released", text="Same again"))
    add(workspace, make_reviews(items=1, seed=2).assign(source="held", rating=55))
    crowdvoice.run(workspace.root, "check")
    crowdvoice.release_quarantined(crowdvoice.list_quarantine(workspace.root)[0].id, workspace.root)
    crowdvoice.forget(workspace.root, review=FORGOTTEN)
    crowdvoice.run(workspace.root)
    text = workspace.params.read_text()
    workspace.params.write_text(
        text.replace(
            sections[list(best).index("digest")], "digest: {methods: [lead], champion: lead}\n"
        )
    )
    crowdvoice.run(workspace.root)
    crowdvoice.rollback("digest", workspace.root)
    subprocess.run(["dvc", "repro"], cwd=workspace.root, env=environment(), check=True)


def kept(member):
    return None if member.name.removeprefix("./") in LEFT_OUT else member


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        fill(Workspace(crowdvoice.init(folder)))
        with tarfile.open(Path(__file__).with_name(f"{FORMAT_VERSION}.tar.xz"), "x:xz") as archive:
            archive.add(folder, ".", filter=kept)
