import os

import pytest

import crowdvoice
from crowdvoice.config.connections import Inbox
from crowdvoice.core.errors import TransientError
from crowdvoice.tasks.connections import inbox
from crowdvoice.tasks.connections.inbox import forget_other_inboxes, import_inbox
from crowdvoice.tasks.validation.verdicts import Verdicts
from tests.crawlers.loopback import stored_rows
from tests.support import contents, make_reviews, run_stages

SHOP = Inbox(folder="in", domain="shop", map={"text": "Said"}, rating_max=5)


@pytest.fixture
def folder(workspace):
    (workspace.root / "in").mkdir()
    return workspace.root / "in"


def deliver(path, rows, age=3600):
    rows.rename(columns={"text": "Said"}).to_csv(path, index=False)
    settle(path, age)


def settle(path, age=3600):
    os.utime(path, (path.stat().st_mtime - age,) * 2)


def read(workspace, settings=SHOP):
    return "\n".join(import_inbox(workspace, settings))


def test_only_new_and_changed_files_are_read_with_the_inboxes_own_flags(workspace, folder):
    deliver(folder / "monday.csv", make_reviews(items=1))
    (folder / "README.txt").write_text("Put exports here.")
    before = contents(folder)
    assert "6 read, 6 added" in read(workspace)
    assert (read(workspace), contents(folder)) == ("", before)

    deliver(folder / "monday.csv", make_reviews(items=2))
    assert "12 read, 6 added, 6 already known" in read(workspace)
    assert {(row["domain"], row["source"]) for row in stored_rows(workspace)} == {
        ("shop", "in/monday")
    }


def test_a_small_file_is_read_as_the_larger_ones_before_it(workspace, folder):
    plain, rows = Inbox(folder="in"), make_reviews(items=2).drop(columns="item_id")
    rows = rows.assign(title=["Moth Harbour", "Tin Orchard"] * 6, rating=[9, 10, 4] * 4)
    deliver(folder / "monday.csv", rows[:-1])
    read(workspace, plain)
    deliver(folder / "tuesday.csv", rows[-1:])
    read(workspace, plain)
    last = stored_rows(workspace)[-1]
    assert (last["item_id"], last["rating"], last["rating_max"]) == ("Tin Orchard", 4, 10)


def test_a_later_files_edit_wins_whatever_the_names(workspace, folder):
    rows = make_reviews(items=1)
    deliver(folder / "b.csv", rows, age=7200)
    deliver(folder / "a.csv", rows[:1].assign(text="It broke after all."))
    read(workspace)
    assert stored_rows(workspace)[-1]["text"] == "It broke after all."


def test_a_half_written_file_waits(workspace, folder):
    rows = make_reviews(items=1)
    deliver(folder / "fresh.csv", rows, age=0)
    deliver(folder / "upload.csv.part", rows)
    deliver(folder / "stalled.csv", rows)
    with (folder / "stalled.csv").open("a"):
        assert read(workspace).count("half written") == 2
    assert (stored_rows(workspace), crowdvoice.list_quarantine(workspace.root)) == ([], [])
    assert "6 added" in read(workspace)


def test_a_file_that_grows_while_it_is_read_stores_nothing(workspace, folder, monkeypatch):
    deliver(folder / "a.csv", make_reviews(items=1))
    read_any = inbox.read_any

    def growing(source, options):
        yield from read_any(source, options)
        deliver(source.path, make_reviews(items=2))

    monkeypatch.setattr(inbox, "read_any", growing)
    assert "waits" in read(workspace)
    assert stored_rows(workspace) == []


def test_an_unreadable_file_is_quarantined_alone_until_it_changes_or_goes(workspace, folder):
    bad = {
        "latin.csv": "Said\n".encode("utf-8-sig") + b"Caf\x81",
        "scan.pdf": b"%PDF",
        "cut.xlsx": b"PK\3\4",
    }
    for name, data in bad.items():
        (folder / name).write_bytes(data)
        settle(folder / name)
    deliver(folder / "good.csv", make_reviews(items=1))
    assert read(workspace).count("quarantined") == 3
    assert (len(stored_rows(workspace)), read(workspace)) == (6, "")

    entries = {each.origin[-3:]: each for each in crowdvoice.list_quarantine(workspace.root)}
    assert "line 2: it is not utf-8" in entries["csv"].reason
    crowdvoice.release_quarantined(entries["csv"].id, workspace.root)
    crowdvoice.drop_quarantined(entries["pdf"].id, workspace.root)
    (folder / "cut.xlsx").unlink()
    assert read(workspace).count("quarantined") == 1
    assert crowdvoice.list_quarantine(workspace.root) == [entries["csv"]]
    forget_other_inboxes(workspace, [])
    assert crowdvoice.list_quarantine(workspace.root) == []
    assert "1 read, 1 added" in read(
        workspace, SHOP.model_copy(update={"encoding": "latin-1", "map": {}})
    )


def test_an_inboxes_files_are_one_feed_to_the_checks(workspace, folder):
    deliver(folder / "spring.csv", make_reviews(), age=7200)
    deliver(folder / "summer.csv", make_reviews(seed=1).drop(columns="item_id"))
    read(workspace)
    run_stages(workspace, until="check")
    [batch] = Verdicts.load(workspace).quarantined
    assert "in (shop): item_id is filled in 0% of rows" in batch.describe()


@pytest.mark.parametrize("names", [["a/x", "b/x"], ["x"] * 5])
def test_exports_that_all_number_their_rows_from_1_lose_none(workspace, folder, names):
    for day, name in enumerate(names):
        rows = make_reviews(items=1, seed=day).drop(columns="item_id")
        (folder / name).parent.mkdir(exist_ok=True)
        deliver(folder / f"{name}.csv", rows.assign(review_id=range(6), date=f"2024-01-1{day}"))
        assert "6 read, 6 added" in read(workspace)
    settle(folder / f"{name}.csv")
    assert "0 added, 6 already known" in read(workspace)


def test_a_correction_is_read_again_once_the_faulty_file_is_quarantined(workspace, folder):
    rows = make_reviews(items=2)
    deliver(folder / "faulty.csv", rows.assign(rating=[*rows["rating"][:4], *[55] * 8]), age=7200)
    deliver(folder / "corrected.csv", rows)
    assert "4 already known" in read(workspace)
    run_stages(workspace, until="check")
    assert "4 added, 8 already known" in read(workspace)
    run_stages(workspace, until="prepare")
    assert (crowdvoice.status(workspace.root)["rows"]["prepared"], read(workspace)) == (12, "")


def test_linked_folders_are_read_and_a_name_that_is_not_text_stops_nothing(workspace, folder):
    (elsewhere := workspace.root / "elsewhere").mkdir()
    (folder / "linked").symlink_to(elsewhere)
    (elsewhere / "back").symlink_to(folder)
    deliver(folder / os.fsdecode(b"caf\xe9.csv"), make_reviews(seed=1), age=7200)
    deliver(elsewhere / "license.csv", make_reviews(items=1))
    assert r"in/caf\xe9.csv is not UTF-8. Rename it." in read(workspace)
    assert (len(stored_rows(workspace)), read(workspace)) == (6, "")


def test_a_mount_that_was_empty_for_a_while_is_not_read_again(workspace, folder):
    deliver(folder / "a.csv", make_reviews(items=1))
    read(workspace)
    away = folder.rename(workspace.root / "away")
    folder.mkdir()
    read(workspace)
    away.rename(folder)
    assert read(workspace) == ""


def test_a_folder_that_is_not_there_is_named(workspace):
    with pytest.raises(TransientError, match=r"no folder .*/in\. Make or mount it"):
        read(workspace)
