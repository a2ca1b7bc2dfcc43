"""Problems, as `status` lists them and as a receiver on loopback gets them."""

import json
import logging
import os
import re
from datetime import UTC, date, datetime, timedelta

import pyarrow as pa
import pytest
from apprise.plugins.discord import NotifyDiscord
from apprise.plugins.telegram import NotifyTelegram

import crowdvoice
from crowdvoice.config.params import load_settings
from crowdvoice.core.parquet import write_parquet
from crowdvoice.crawlers.records import CrawlRecord, save_record
from crowdvoice.flows.monitoring.conclusion import conclude
from crowdvoice.flows.monitoring.notifications import check_addresses
from crowdvoice.flows.monitoring.records import RunRecord, Timetable, running_folder
from crowdvoice.flows.runtime.liveness import marked_alive
from crowdvoice.trends.changes import CHANGES_SCHEMA
from tests.crawlers.loopback import Reply, fake_site
from tests.support import add, configure, holders_of, make_reviews, run_stages

TOKEN = "s3cr3t-t0ken"
SOURCE = {"spider": "skytrax", "urls": ["http://127.0.0.1/reviews"]}


@pytest.fixture
def receiver(monkeypatch):
    with fake_site({f"/{TOKEN}": "", f"/beat/{TOKEN}": ""}) as site:
        monkeypatch.setenv("CROWDVOICE_NOTIFY", f"{site.origin.replace('http', 'json')}/{TOKEN}")
        monkeypatch.setenv("CROWDVOICE_HEARTBEAT", f"{site.origin}/beat/{TOKEN}")
        yield site


def ago(**span):
    return datetime.now(UTC) - timedelta(**span)


def end_run(workspace, kind="refresh", publish="ran", failed_addresses=0, **failures):
    record = RunRecord(kind=kind, started=ago(), stages={"publish": publish}, failures=failures)
    record.failed_addresses = failed_addresses
    record.follow(RunRecord.find(workspace))
    return conclude(workspace, record)


def messages(receiver):
    return [json.loads(body)["message"] for body in receiver.posted]


def crawled(workspace, ending="finished", new_rows=0, days_ago=0):
    [source] = load_settings(workspace.params).pipeline.sources
    counts = {"pages": 1, "new_rows": new_rows, "known_rows": 0, "time": ago(days=days_ago)}
    record = CrawlRecord(spider="skytrax", url=source.urls[0], ending=ending, **counts)
    save_record(workspace, source, record)
    return {"crawl": record.describe(), "failed_addresses": 1} if record.failed else {}


def kinds(workspace):
    status = crowdvoice.status(workspace.root)
    return [problem["kind"] for problem in status["problems"]], status["healthy"]


def test_a_failure_is_told_once_and_again_only_after_it_was_over(workspace, receiver):
    for night in range(3):
        end_run(workspace, publish="not reached", embed=f"It broke on night {night}.")
    end_run(workspace, "prune", publish="not reached")
    assert len(messages(receiver)) == 1
    assert "embed failed: It broke on night 0." in messages(receiver)[0]
    assert kinds(workspace) == (["failed"], False)
    assert f"/beat/{TOKEN}" not in receiver.paths

    assert end_run(workspace) == ["Sent the heartbeat."]
    assert (kinds(workspace), receiver.paths[-1]) == (([], True), f"/beat/{TOKEN}")
    end_run(workspace, embed="Again.")
    assert len(messages(receiver)) == 2


def test_a_blocked_site_is_told_once_though_a_retraining_succeeds_between(workspace, receiver):
    configure(workspace, sources=[SOURCE])
    end_run(workspace, **crawled(workspace, "robot check"))
    assert kinds(workspace) == (["source"], False)
    assert end_run(workspace, "retrain") == []
    assert kinds(workspace) == (["source"], False)
    end_run(workspace, **crawled(workspace, "robot check"))
    [message] = messages(receiver)
    assert "FAILED, robot check" in message


def test_a_crawl_that_fails_as_a_whole_is_a_problem_whatever_its_words(workspace):
    end_run(workspace, crawl="The spider's process FAILED to start.")
    assert kinds(workspace) == (["failed"], False)


def test_a_feed_that_fails_the_same_check_each_night_is_told_once(workspace, receiver):
    add(workspace, make_reviews())
    for night in (1, 2):
        add(workspace, make_reviews(seed=night).assign(rating=55, source="<!channel> @all"))
        run_stages(workspace, until="check")
        end_run(workspace)
    [message] = messages(receiver)
    assert "ratings_on_scale failed" in message
    assert not set("<@") & set(message)
    assert kinds(workspace) == (["quarantined"] * 2, True)


def test_a_recall_and_a_file_that_was_read_in_part_are_each_told_once(workspace, receiver):
    add(workspace, make_reviews(items=2, each=20).assign(rating=5))
    add(workspace, make_reviews(items=1, each=40, seed=1).assign(rating=1))
    add(workspace, make_reviews(items=1, seed=2).assign(rating=[5, 5, 5, 5, 5, "plenty"]))
    run_stages(workspace, until="check")
    end_run(workspace), end_run(workspace)
    [message] = messages(receiver)
    assert "New reviews of item0" in str(message)
    assert "1 rating not read (row 6)" in str(message)


def test_a_rising_complaint_is_told_once_for_its_period(workspace, receiver):
    rise = {"domain": "air", "item_id": "acme", "theme_id": "t1", "theme": "baggage"}
    rise |= {"measure": "complaints", "direction": "up", "after": 9, "after_of": 20}
    rise |= {"before": 2, "before_of": 90, "after_from": date(2025, 6, 1)}
    fall = rise | {"direction": "down", "theme_id": "t2", "theme": "food"}
    for rows in ([rise, fall], [], [rise], [rise | {"after_from": date(2025, 9, 1)}]):
        table = pa.Table.from_pylist(rows, CHANGES_SCHEMA)
        write_parquet(workspace.insights / "changes.parquet", table)
        end_run(workspace)
    june, september = messages(receiver)
    assert (
        "Complaints about baggage rose in air acme: 9 of 20 analysed reviews from 2025-06-01"
        in june
    )
    assert ("food" in june, "2025-09-01" in september) == (False, True)


def test_a_source_dries_up_when_nothing_is_new_for_too_long(workspace):
    configure(workspace, sources=[SOURCE])
    crawled(workspace, new_rows=5, days_ago=15)
    crawled(workspace)
    assert kinds(workspace) == (["dry"], True)
    configure(workspace, sources=[SOURCE | {"quiet_days": 30}])
    assert kinds(workspace) == ([], True)
    configure(workspace, sources=[SOURCE])
    crawled(workspace, new_rows=1)
    assert kinds(workspace) == ([], True)


def test_a_message_that_did_not_arrive_is_sent_again_and_no_secret_is_kept(
    workspace, receiver, caplog
):
    caplog.set_level(logging.DEBUG)
    receiver.routes = {f"/{TOKEN}": [Reply(status=500), ""]}
    push = f"cannot reach https://me:{TOKEN}@127.0.0.1/data"
    record = RunRecord(started=ago())
    record.fail("push", push)
    notes = [*conclude(workspace, record), *conclude(workspace, record), *end_run(workspace)]
    assert [note.split()[0] for note in notes] == ["Could", "Notified", "Could"]
    assert TOKEN not in caplog.text + str(notes) + str(receiver.posted)
    assert holders_of(TOKEN, workspace.root) == []
    assert TOKEN not in str(workspace.child_environment())


def long_failures(count):
    return {f"step{n}": f"It broke {'& broke ' * 55}at place {n}." for n in range(count)}


def places(texts):
    return [int(n) for n in re.findall(r"at(?: |&nbsp;)place(?: |&nbsp;)(\d+)\.", "".join(texts))]


@pytest.mark.parametrize(
    ("service", "address", "field", "limit"),
    [
        (NotifyDiscord, f"discord://{'1' * 24}/{'t' * 64}", "content", 2000),
        (NotifyTelegram, "tgram://123456789:abcdefg_hijklmnop/100", "text", 4096),
    ],
)
def test_every_problem_is_sent_in_messages_that_the_service_takes(
    workspace, receiver, monkeypatch, service, address, field, limit
):
    monkeypatch.setattr(service, "notify_url", f"{receiver.origin}/{TOKEN}?to=")
    monkeypatch.setenv("CROWDVOICE_NOTIFY", address)
    receiver.routes[f"/{TOKEN}"] = '{"ok": true}'
    assert end_run(workspace, **long_failures(20)) == ["Notified of 20 problems."]
    texts = [json.loads(body)[field] for body in receiver.posted]
    assert max(map(len, texts)) <= limit
    assert places(texts) == list(range(20))


def test_after_a_message_that_failed_only_the_rest_is_sent_again(workspace, receiver, monkeypatch):
    monkeypatch.setattr("apprise.plugins.custom_json.NotifyJSON.body_maxlen", 1200)
    receiver.routes[f"/{TOKEN}"] = ["", Reply(status=500), ""]
    [note] = end_run(workspace, **long_failures(6))
    assert note.startswith("Notified of 2 problems. Could not notify address 1")
    assert end_run(workspace, **long_failures(6)) == ["Notified of 4 problems."]
    assert end_run(workspace, **long_failures(6)) == []
    assert places(messages(receiver)) == [0, 1, 2, 3, 2, 3, 4, 5]


def test_a_flood_is_spread_over_runs_and_split_for_the_shortest_messages(
    workspace, receiver, monkeypatch
):
    monkeypatch.setattr("apprise.plugins.custom_json.NotifyJSON.body_maxlen", 300)
    monkeypatch.setattr("crowdvoice.flows.monitoring.delivery.MESSAGES_A_RUN", 2)
    for told in (2, 3):
        end_run(workspace, **long_failures(3))
        assert places(messages(receiver)) == list(range(told))
    assert max(map(len, messages(receiver))) <= 300


def test_an_address_that_was_down_gets_what_it_missed_even_if_that_is_over(
    workspace, receiver, monkeypatch
):
    with fake_site({"/": [Reply(status=500), ""]}) as second:
        addresses = f"{os.environ['CROWDVOICE_NOTIFY']} {second.origin.replace('http', 'json')}/"
        monkeypatch.setenv("CROWDVOICE_NOTIFY", addresses)
        assert "Could not notify address 2" in end_run(workspace, embed="It broke.")[0]
        end_run(workspace)
        end_run(workspace)
    assert len(messages(receiver)) == 1
    _, late = messages(second)
    assert late.startswith("Earlier: embed failed: It broke.")


def test_a_receiver_on_this_machine_is_not_called_through_the_proxy(
    workspace, receiver, monkeypatch
):
    with fake_site({}) as proxy:
        monkeypatch.setenv("http_proxy", proxy.origin)
        monkeypatch.setenv("no_proxy", "intranet")
        end_run(workspace, embed="It broke.")
        end_run(workspace)
    assert (proxy.paths, receiver.paths) == ([], [f"/{TOKEN}", f"/beat/{TOKEN}"])
    assert os.environ["no_proxy"] == "intranet"


def test_a_mistyped_address_is_named_by_its_place_alone(monkeypatch, caplog):
    monkeypatch.setenv("CROWDVOICE_NOTIFY", f"json://127.0.0.1/a slak://{TOKEN}")
    assert check_addresses() == "Address 2 in CROWDVOICE_NOTIFY is not an Apprise URL."
    assert TOKEN not in caplog.text


def test_a_run_that_has_not_ended_is_running_or_else_crashed(workspace):
    RunRecord(started=ago(), flow_run="id").save(workspace)
    with marked_alive(running_folder(workspace) / "id"):
        assert crowdvoice.status(workspace.root)["last_run"]["state"] == "running"
        assert kinds(workspace) == ([], True)
    assert kinds(workspace) == (["crashed"], False)


def test_a_served_deployment_is_overdue_after_its_grace_until_it_runs(workspace):
    configure(workspace, schedules={"refresh": "* * * * *", "grace_minutes": 60})
    assert kinds(workspace) == ([], True)
    Timetable.mark(workspace, "refresh", ago(minutes=55))
    assert kinds(workspace) == ([], True)
    Timetable.mark(workspace, "refresh", ago(minutes=65))
    assert kinds(workspace) == (["overdue"], False)
    end_run(workspace)
    assert kinds(workspace) == ([], True)


def test_a_short_run_that_ended_before_it_was_due_is_not_due_again(workspace):
    configure(workspace, schedules={"prune": "* * * * *"})
    due = ago(minutes=-1).replace(second=0, microsecond=0)
    conclude(workspace, RunRecord(kind="prune", scheduled=due, started=ago()))
    next_due = crowdvoice.status(workspace.root)["schedules"]["due"]["prune"]
    assert datetime.fromisoformat(next_due) > due
