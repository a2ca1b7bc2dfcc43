"""`crowdvoice serve`, with a real server, schedule, worker and remote.

Most tests share one served workspace. Each leaves it published and healthy, so any order will do.
"""

import asyncio
import json
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace
from uuid import UUID

import httpx
import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

import crowdvoice
from crowdvoice.config.params import read_yaml
from crowdvoice.core.files import read_json
from crowdvoice.core.workspace import Workspace
from crowdvoice.tasks.storage.registry import Registry
from tests.crawlers.loopback import fake_site
from tests.support import contents, holders_of, make_reviews, published
from tests.workspaces.support import (
    add_remote,
    are_dead,
    deliver,
    descendants,
    dvc,
    free_port,
    kill,
    small_workspace,
    started,
    until,
)

TOKEN = "s3cr3t-t0ken"
# The server runs each every few seconds, and nothing here needs one.
UNUSED_SERVICES = ("CANCELLATION_CLEANUP", "CLEANUP_RECONCILER", "PAUSE_EXPIRATIONS", "TRIGGERS")
ELSEWHERE = "http://elsewhere.test"
pytestmark = [pytest.mark.long, pytest.mark.xdist_group("serving")]


class Served(SimpleNamespace):
    def api(self, path, body=None, method="POST"):
        def ask():
            reply = self.client.request(method, f"{self.url}/{path}", json=body or {})
            # Its database is busy. Prefect's own client asks again too.
            return reply.status_code != 503 and reply.raise_for_status()

        reply = until(ask, self.log)
        return reply.json() if reply.content else None

    def take_token(self):
        token = self.api("csrf-token?client=test", method="GET")["token"]
        self.client.headers.update({"Prefect-Csrf-Token": token, "Prefect-Csrf-Client": "test"})

    def deployment(self, name):
        return self.api(f"deployments/name/crowdvoice-{name}", method="GET")["id"]

    def runs(self, state):
        wanted = {"flow_runs": {"state": {"name": {"any_": [state]}}}, "sort": "START_TIME_ASC"}
        return [run["id"] for run in self.api("flow_runs/filter", wanted)]

    def start(self, name):
        return self.api(f"deployments/{self.deployment(name)}/create_flow_run")["id"]

    def ending(self, run):
        def final():
            state = self.api(f"flow_runs/{run}", method="GET")["state"]
            return state["type"] not in ("SCHEDULED", "PENDING", "RUNNING") and state

        return until(final, self.log, pause=0.5)

    def is_idle(self):
        waiting = {"type": {"any_": ["SCHEDULED", "PENDING", "RUNNING"]}}
        due = {"before_": datetime.now(UTC).isoformat()}
        wanted = {"flow_runs": {"state": waiting, "expected_start_time": due}}
        return not self.api("flow_runs/filter", wanted)

    def of_run(self, what, run):
        return self.api(f"{what}/filter", {"flow_runs": {"id": {"any_": [run]}}})

    def logs(self, run):
        """They reach the server some time after they are written."""

        def whole():
            found = self.api("logs/filter", {"logs": {"flow_run_id": {"any_": [run]}}})
            lines = [line["message"] for line in found]
            return "Sent the heartbeat." in lines and lines

        return until(whole, self.log)

    def refresh(self):
        return self.ending(self.start("refresh/shop"))

    def edit(self, section, **changes):
        params = read_yaml(self.workspace.params)
        self.workspace.params.write_text(json.dumps(params | {section: params[section] | changes}))


@pytest.fixture(scope="module")
def outside():
    """A receiver of notifications, a proxy that must get no call, and variables that name them."""
    with fake_site({f"/{TOKEN}": "", f"/beat/{TOKEN}": ""}) as receiver, fake_site({}) as proxy:
        variables = {
            **dict.fromkeys(("HTTP_PROXY", "http_proxy", "https_proxy", "ALL_PROXY"), proxy.origin),
            **dict.fromkeys(("NO_PROXY", "no_proxy"), "intranet"),
            "CROWDVOICE_NOTIFY": f"{receiver.origin.replace('http', 'json')}/{TOKEN}",
            "CROWDVOICE_HEARTBEAT": f"{receiver.origin}/beat/{TOKEN}",
            "PREFECT_RUNNER_POLL_FREQUENCY": "1",
            "PREFECT_API_BLOCKS_REGISTER_ON_START": "false",
            **{f"PREFECT_SERVER_SERVICES_{name}_ENABLED": "false" for name in UNUSED_SERVICES},
        }
        yield SimpleNamespace(receiver=receiver, proxy=proxy, variables=variables)


@contextmanager
def serving(workspace, outside):
    port = free_port()
    log, command = workspace.root.with_name(f"{port}.log"), ("crowdvoice", "serve", "--port", port)
    # Not kept alive: the server may close a connection just as it is used again.
    with (
        started(workspace.root, log, *command, **outside.variables) as process,
        httpx.Client(timeout=60, headers={"Connection": "close"}) as client,
    ):
        until(lambda: "next at" in log.read_text(), log)
        url = f"http://127.0.0.1:{port}/api"
        served = Served(workspace=workspace, process=process, client=client, url=url, log=log)
        served.take_token()
        yield served


@pytest.fixture(scope="module")
def served(tmp_path_factory, shell, outside):
    """Its schedule has fired on two deliveries. `scheduled` is what Prefect then showed."""
    folder = tmp_path_factory.mktemp("serving")
    # The sixth field is the seconds.
    schedules = {"refresh": "* * * * * */4", "timezone": "Asia/Tokyo", "prune": None}
    workspace = small_workspace(
        folder / "shop",
        rank={"methods": ["centroid"]},
        schedules=schedules | {"on_workers": ["retrain"]},
        history={"commit": True, "push": True, "push_git": True},
    )
    shell(folder, "git", "init", "--bare", "origin")
    shell(workspace.root, "git", "remote", "add", "origin", folder / "origin")
    add_remote(workspace, folder / "remote")
    deliver(workspace, "monday", make_reviews())
    with serving(workspace, outside) as served:
        beats = len(outside.receiver.paths)
        until(lambda: "48 added" in served.log.read_text(), served.log)
        deliver(workspace, "tuesday", make_reviews(items=2, seed=1))
        until(lambda: "12 added" in served.log.read_text(), served.log)
        refresh = served.deployment("refresh/shop")
        [schedule] = served.api(f"deployments/{refresh}/schedules", method="GET")
        served.api(f"deployments/{refresh}/schedules/{schedule['id']}", method="DELETE")
        until(served.is_idle, served.log, pause=0.5)
        runs = served.runs("Completed")
        served.scheduled = SimpleNamespace(
            timezone=schedule["schedule"]["timezone"],
            runs=[served.api(f"flow_runs/{run}", method="GET") for run in runs],
            logs=[served.logs(run) for run in runs[:2]],
            tasks=until(lambda: ended_tasks(served, runs[1]), served.log),
            artifacts={each["key"]: each["data"] for each in served.of_run("artifacts", runs[0])},
            beats=outside.receiver.paths[beats:],
            reviews=len(published(workspace, "reviews")),
        )
        yield served


def ended_tasks(served, run):
    states = {task["name"]: task["state_name"] for task in served.of_run("task_runs", run)}
    return states.get("publish") == "Completed" and states


def assert_closed_to_other_pages(api):
    """As a browser would ask for a page from elsewhere, and for one whose name leads here."""
    own = api.removesuffix("/api")
    for headers in ({"Origin": ELSEWHERE}, {"Host": "elsewhere.test"}):
        reply = httpx.get(f"{api}/admin/settings", headers=headers, timeout=60)
        assert reply.status_code == 403
        assert "access-control-allow-origin" not in reply.headers
    assert "CSRF" in httpx.post(f"{api}/flows/filter", json={}, timeout=60).text
    assert httpx.get(f"{api}/health", headers={"Origin": own}, timeout=60).json() is True
    events = f"{api.replace('http', 'ws')}/events/out"
    with connect(events, origin=own, subprotocols=["prefect"]):
        pass
    with pytest.raises(InvalidStatus, match="403"):
        connect(events, origin=ELSEWHERE, subprotocols=["prefect"])


def test_the_schedule_fires_twice_and_picks_up_only_the_new_reviews(served):
    seen, (first, second) = served.scheduled, served.scheduled.logs
    assert (seen.timezone, seen.reviews) == ("Asia/Tokyo", 60)
    assert all(run["auto_scheduled"] for run in seen.runs)
    assert ("scored 8 of 8 items" in first, "scored 2 of 8 items" in second) == (True, True)
    assert not any("monday" in line for line in second)
    assert (seen.tasks["train@rank"], seen.tasks["score@rank"]) == ("Cached", "Completed")
    assert set(seen.artifacts) == {"rows-by-source", "checks", "leaderboard", "promotion-rank"}
    assert "| inbox | gadgets | 48 | 0 |" in seen.artifacts["rows-by-source"]
    assert seen.beats == [f"/beat/{TOKEN}"] * len(seen.runs)


def test_a_scheduled_run_with_nothing_to_do_still_shows_in_prefect(served):
    run = served.start("refresh/shop")
    assert served.ending(run)["type"] == "COMPLETED"
    until(lambda: sum(x["state_name"] == "Cached" for x in served.of_run("task_runs", run)) == 10)


def test_the_server_answers_no_page_but_its_own(served):
    assert_closed_to_other_pages(served.url)


def test_a_second_serve_is_refused(served):
    with pytest.raises(crowdvoice.UserError, match="served already"):
        crowdvoice.serve(served.workspace.root)


def test_a_killed_stage_is_tried_again_and_a_killed_run_shows_as_crashed(served, outside):
    deliver(served.workspace, "wednesday", make_reviews(items=1, seed=2))
    run = served.start("refresh/shop")
    kill(*until(lambda: descendants(served.process, "stage_worker"), served.log))
    until(lambda: "Trying again" in served.log.read_text(), served.log)
    stages = until(lambda: descendants(served.process, "stage_worker"), served.log)
    kill(stages[0].parent())
    assert served.ending(run)["type"] == "CRASHED"
    until(lambda: are_dead(stages))
    until(lambda: "was killed" in "".join(outside.receiver.posted), served.log)
    status = crowdvoice.status(served.workspace.root)
    assert (status["last_run"]["state"], status["healthy"]) == ("crashed", False)
    assert {each["active_slots"] for each in served.api("v2/concurrency_limits/filter")} == {0}
    assert served.refresh()["type"] == "COMPLETED"
    assert "gadgets-2-0-0" in set(published(served.workspace, "reviews")["review_id"])


def test_a_worker_runs_the_retraining_of_prefect_yaml_and_its_model_is_promoted(served, shell):
    workspace, pool = served.workspace, "crowdvoice-gpu"
    served.edit("rank", methods=["consensus"])
    variables = {"PREFECT_API_URL": served.url, "PREFECT_HOME": str(served.log.parent / "worker")}
    command = "prefect", "worker", "start", "--type", "process", "--pool", pool
    with started("/", served.log, *command, PREFECT_WORKER_QUERY_SECONDS="1", **variables):
        until(lambda: served.api("work_pools/filter"), served.log)
        shell(workspace.root, "prefect", "--no-prompt", "deploy", "--name", "retrain", **variables)
        deployment = served.api(f"deployments/{served.deployment('retrain/retrain')}", method="GET")
        [schedule] = deployment["schedules"]
        served.api(f"deployments/{deployment['id']}/schedules/{schedule['id']}", method="DELETE")
        state = served.ending(served.start("retrain/retrain"))

    assert state["type"] == "COMPLETED", served.log.read_text()[-5000:]
    assert (schedule["active"], schedule["schedule"]["cron"]) == (True, "0 3 * * 0")
    decision = Registry(workspace, "rank").latest()
    assert (decision.previous.method, decision.champion.method) == ("centroid", "consensus")
    manifest = read_json(workspace.insights / "manifest.json")
    assert manifest["capabilities"]["rank"]["model"] == decision.champion.model_id
    assert crowdvoice.status(workspace.root)["healthy"]


def test_pruning_drops_old_versions_and_runs_and_nothing_current(served):
    workspace = served.workspace
    cache, store = workspace.root / ".dvc" / "cache", contents(workspace.journal, workspace.raw)
    (stray := cache / "files" / "md5" / "00" / ("0" * 30)).parent.mkdir(exist_ok=True)
    stray.write_text("A version that no commit names.")
    params = workspace.params.read_text()
    served.edit("history", keep=1, prefect_days=0)
    run = served.start("prune/shop")
    assert served.ending(run)["type"] == "COMPLETED"
    workspace.params.write_text(params)
    assert (served.runs("Completed"), served.api("artifacts/filter")) == ([run], [])
    assert (stray.exists(), dvc(workspace, "status")) == (False, {})
    assert contents(workspace.journal, workspace.raw) == store
    assert served.refresh()["type"] == "COMPLETED"


def test_a_fresh_clone_pulls_the_same_results_and_has_nothing_to_rerun(served, shell, tmp_path):
    origin, clone = served.workspace, Workspace(tmp_path / "clone")
    assert shell(origin.root, "git", "status", "--short") == "?? inbox/\n"
    shell(tmp_path, "git", "clone", origin.root.with_name("origin"), clone.root)
    dvc(clone, "pull")
    for workspace in (origin, clone):
        assert dvc(workspace, "status") == {}

    def results(workspace):
        files = contents(workspace.insights, workspace.report.parent)
        return {path.relative_to(workspace.root): data for path, data in files.items()}

    assert results(clone) == results(origin)
    assert dvc(Workspace(clone.root.rename(tmp_path / "moved")), "status") == {}


def test_a_purge_leaves_the_text_in_no_version_even_if_a_run_then_fails(served):
    workspace, reviews = served.workspace, published(served.workspace, "reviews")
    review = reviews.iloc[0]
    assert holders_of(review["text"], workspace.root / ".dvc")
    done = crowdvoice.forget(workspace.root, review=review["review_id"], purge=True)
    assert holders_of(review["text"], workspace.root / ".dvc") == []
    assert any("DVC's remote store" in place for place in done.still_held)

    graph = workspace.graph.read_text()
    workspace.graph.write_text(graph.replace("crowdvoice stage embed", "exit 3"))
    assert "embed: failed to run: exit 3" in served.refresh()["message"]
    stages = crowdvoice.status(workspace.root)["last_run"]["stages"]
    assert {stages["promote@rank"], stages["publish"]} == {"not reached"}

    workspace.graph.write_text(graph)
    assert served.refresh()["type"] == "COMPLETED"
    assert holders_of(review["text"], workspace.root) == ["inbox/monday.csv"]
    assert len(published(workspace, "reviews")) == len(reviews) - 1


def test_sigterm_ends_all_and_a_workers_run_keeps_its_lease_until_serve_is_back(tmp_path, outside):
    from prefect.server.concurrency.lease_storage.filesystem import ConcurrencyLeaseStorage

    workspace = small_workspace(tmp_path / "shop", schedules={"refresh": None})
    with serving(workspace, outside) as first:
        theirs = {"name": "worker", "flow_id": first.api("flows/", {"name": "theirs"})["id"]}
        deployment = first.api("deployments/", theirs | {"concurrency_limit": 1})["id"]
        run = first.api(f"deployments/{deployment}/create_flow_run")["id"]
        pending = first.api(f"flow_runs/{run}/set_state", {"state": {"type": "PENDING"}})
        lease = pending["state"]["state_details"]["deployment_concurrency_lease_id"]
        processes = descendants(first.process)
        first.process.terminate()
        assert first.process.wait() == 0
        until(lambda: are_dead(processes))

    leases = ConcurrencyLeaseStorage(workspace.local / "prefect" / "concurrency_leases")
    assert asyncio.run(leases.renew_lease(UUID(lease), timedelta(minutes=-1)))
    # The worker's run holds the workspace all the while.
    with workspace.lock(), serving(workspace, outside) as again:
        again.api(f"v2/concurrency_limits/leases/{lease}/renew", {"lease_duration": 300})
        assert again.runs("Pending") == [run]


def test_no_secret_and_no_traceback_is_left_and_no_call_went_to_the_proxy(served, outside):
    assert holders_of(TOKEN, served.log.parent) == []
    assert ("FailedRun" in served.log.read_text(), outside.proxy.paths) == (False, [])


def test_a_plain_runs_server_is_closed_too_and_is_not_called_through_the_proxy(tmp_path, outside):
    workspace, log = small_workspace(tmp_path / "shop"), tmp_path / "run.log"
    with started(workspace.root, log, "crowdvoice", "run", "collect", **outside.variables) as run:
        [flow] = until(lambda: descendants(run, "crowdvoice.flows run"), log)
        # So that the server lasts.
        flow.suspend()
        assert_closed_to_other_pages(flow.environ()["PREFECT_API_URL"])
        flow.resume()
        assert run.wait() == 0, log.read_text()
    assert outside.proxy.paths == []
