import sys

import pandas as pd
import pytest

import crowdvoice
from crowdvoice import CrowdvoiceError, UserError
from crowdvoice.config.connections import Database
from crowdvoice.config.params import parse_settings
from crowdvoice.tasks.connections.database_source import import_database
from crowdvoice.tasks.connections.positions import Position
from tests.crawlers.loopback import stored_rows
from tests.servers import PASSWORD
from tests.support import holders_of, make_reviews
from tests.tasks.connections.support import ask, insert

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("servers")]

MONDAY = pd.Timestamp("2024-05-06 10:00:00.123456", tz="UTC")


def test_a_query_is_read_as_a_file_is_and_changes_nothing(url, workspace):
    rows = make_reviews(items=2).assign(date=MONDAY, text=lambda x: x["text"] + " 100% :so")
    insert(url, rows)
    query = "SELECT * FROM reviews WHERE text LIKE '%100% :so' -- all of them"
    assert crowdvoice.import_files(url, workspace.root, query=query)[0].added == 12
    columns = ["review_id", "item_id", "text", "rating", "posted_at"]
    assert crowdvoice.read(url, query=query)[columns].equals(crowdvoice.read(rows)[columns])
    with pytest.raises(CrowdvoiceError):
        crowdvoice.read(url, query="DROP TABLE reviews")
    assert len(ask(url, "SELECT * FROM reviews")) == 12
    assert holders_of(PASSWORD, workspace.root) == []


def test_a_source_loses_no_row_that_shares_the_cursor_or_that_a_killed_run_read(
    url, workspace, monkeypatch
):
    source = Database(url=url, query="SELECT * FROM reviews;", cursor="changed")
    rows = make_reviews(items=2).assign(changed=MONDAY, rating=[9, 10, 8, 9, 7, 8] + [3] * 6)
    rows.loc[0, "changed"] -= pd.Timedelta(days=1)
    rows.loc[[1, 8], "changed"] = None

    def read():
        return " ".join(import_database(workspace, source))

    insert(url, rows[:6])
    assert ("6 read, 6 added" in read(), read()) == (True, "")
    insert(url, rows[6:9])
    assert "3 read, 3 added" in read()
    insert(url, rows[9:].assign(changed=MONDAY + pd.Timedelta(days=1)))
    for killed in ("crowdvoice.store.intake.Intake.commit", f"{Position.__module__}.Position.save"):
        with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
            patch.setattr(killed, lambda *_: 1 / 0)
            read()
    assert ("3 read, 0 added" in read(), read()) == (True, "")
    stored = pd.DataFrame(stored_rows(workspace))
    assert sorted(stored["review_id"]) == sorted(rows["review_id"])
    assert set(stored["rating_max"]) == {10}


def test_a_fault_names_its_cause_and_no_secret(postgres, workspace, monkeypatch):
    insert(postgres, make_reviews(items=1))
    source = Database(url=postgres, query="SELECT * FROM reviews", cursor="dates")
    with pytest.raises(UserError, match="Did you mean 'date'"):
        import_database(workspace, source)
    monkeypatch.setenv("SHOP_PASSWORD", "not-the-one")
    with pytest.raises(CrowdvoiceError, match="authentication failed") as fault:
        import_database(workspace, source)
    assert "not-the-one" not in str(fault.value)
    monkeypatch.delenv("SHOP_PASSWORD")
    with pytest.raises(UserError, match="variable SHOP_PASSWORD"):
        import_database(workspace, source)


@pytest.mark.parametrize(
    ("address", "query", "message"),
    [
        ("sqlite:///absent.db", "SELECT 1", "no SQLite file"),
        ("sqlite:///absent.db", None, "--query"),
        ("reviews.csv", "SELECT 1", "needs a database"),
        (
            "postgresql://ann:hunter2@127.0.0.1/shop",
            "SELECT 1",
            r"^postgresql://127.0.0.1/shop .*crowdvoice\[postgres\]",
        ),
    ],
)
def test_a_mistake_is_explained(address, query, message, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "psycopg", None)
    with pytest.raises(UserError, match=message):
        crowdvoice.read(address, query=query)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    "address", ["postgresql://ann:hunter2@db/shop", "mysql://db/shop?password=hunter2"]
)
def test_the_settings_may_hold_no_secret(address):
    with pytest.raises(UserError, match="kept in git") as refusal:
        parse_settings({"exports": [{"url": address}]})
    assert "hunter2" not in str(refusal.value)
