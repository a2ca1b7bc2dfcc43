"""A run's last steps: its commit and its pushes."""

from functools import partial

from crowdvoice.config.operations import History
from crowdvoice.core.workspace import Workspace
from crowdvoice.flows.monitoring.records import RunRecord
from crowdvoice.flows.runtime.supervision import say
from crowdvoice.flows.steps import Steps
from crowdvoice.tasks.maintenance.git_history import commit_run, push_commits, push_data


def keep_history(run: Steps, history: History) -> None:
    """It commits first. The data is pushed before the commit that names it is pushed."""
    workspace = run.workspace
    if history.commit:
        run.run("commit", partial(_commit, workspace, run.record))
    is_pushed = not history.push or run.run("push", lambda: say("push")(push_data(workspace)))
    if history.push_git and is_pushed:
        run.run("push git", partial(_push_git, workspace))


def _commit(workspace: Workspace, record: RunRecord) -> None:
    ran = [name for name, state in record.stages.items() if state == "ran"]
    kind = f"failed {record.kind}" if record.failures else record.kind
    body = f"Ran: {', '.join(ran) or 'no stage'}\nPrefect run: {record.flow_run}"
    made = commit_run(workspace, f"Record the {kind} of {record.started:%F %R %Z}\n\n{body}")
    say("commit")(f"committed {made}" if made else "nothing changed")


def _push_git(workspace: Workspace) -> None:
    push_commits(workspace)
    say("push git")("pushed")
