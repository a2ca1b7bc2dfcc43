"""A workspace that is moved goes on where it left off."""

import logging

from crowdvoice.config.connections import Inbox
from crowdvoice.core.workspace import Workspace
from crowdvoice.tasks.connections.inbox import import_inbox
from crowdvoice.tasks.storage.registry import Registry
from tests.support import holders_of, make_reviews, published, run_digest

INBOX = Inbox(folder="in", rating_max=5, settle_seconds=0)


def test_it_names_its_old_place_nowhere_and_does_nothing_twice(served, published_once, caplog):
    (served.root / "in").mkdir()
    make_reviews(items=1, each=2, seed=1).to_csv(served.root / "in" / "monday.csv")
    assert list(import_inbox(served, INBOX))
    champion = Registry(served, "digest").champion()

    moved = Workspace.open(served.root.rename(served.root.with_name("moved here")))
    for old in (served, published_once):
        assert holders_of(str(old.root), moved.root) == []
    assert list(import_inbox(moved, INBOX)) == []
    caplog.set_level(logging.INFO, "crowdvoice")
    run_digest(moved)
    assert "scored 1 of 8 items" in caplog.text
    assert len(published(moved, "reviews")) == 50
    assert Registry(moved, "digest").champion() == champion
    assert not served.root.exists()
