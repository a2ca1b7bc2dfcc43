"""Stores as format 1 wrote them, in which a known id hid the review that had it before."""

import json

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import crowdvoice
from crowdvoice.core.parquet import VERSION_KEY
from crowdvoice.core.row_hashes import pseudonyms
from crowdvoice.core.schema import REVIEW_SCHEMA
from crowdvoice.readers.drafts import Completer
from crowdvoice.store import migration
from crowdvoice.store.journal import Store
from tests.crawlers.loopback import stored_rows
from tests.support import configure, holders_of, make_reviews, published, run_digest, run_stages

SALT, PHONE = "5a17c0ffee5a17c0ffee", "+1 415 555 2671"


def export(seed):
    rows = make_reviews(items=1, each=20, seed=seed)[["item_id", "text"]]
    words = pd.Series(pd.util.hash_array(rows["text"].to_numpy(object))).astype(str)
    return rows.assign(
        review_id=list(map(str, range(1, 21))), text=words * 2 + " " + rows["text"].str[:30]
    )


def store_as_format_1(workspace, rows, source):
    (workspace.journal_parts / "reviews").mkdir(parents=True, exist_ok=True)
    (workspace.journal / "salt").write_text(SALT)
    table = Completer(source, SALT).complete(pa.Table.from_pandas(rows))
    shared = pseudonyms(pa.chunked_array([["Amazon Customer"] * len(rows)]), SALT)
    table = table.set_column(table.column_names.index("author_id"), "author_id", shared)
    part = table.select([*REVIEW_SCHEMA.names, "content_hash"])
    path = Store(workspace).new_part("reviews", "0" * 20)
    pq.write_table(part.replace_schema_metadata({VERSION_KEY: "1"}), path)


@pytest.fixture
def old(workspace):
    """February's export hid January's, and then one of its own reviews was edited."""
    configure(workspace)
    extra = json.dumps({"Phone": PHONE, "Colour": "red"})
    store_as_format_1(workspace, export(1).assign(extra=extra), "january")
    store_as_format_1(workspace, export(2), "february")
    store_as_format_1(workspace, export(2)[:1].assign(text=edited()), "february")
    return workspace


def edited():
    return export(2)["text"][0] + " Update: it broke."


def test_the_hidden_reviews_come_back_and_the_others_keep_their_ids(old):
    run_digest(old)
    texts = published(old, "reviews").set_index("review_id")["text"].to_dict()
    january, february = (export(n).set_index("review_id")["text"].to_dict() for n in (1, 2))
    restored = {f"january:{number}": text for number, text in january.items()}
    assert texts == february | {"1": edited()} | restored
    assert published(old, "reviews")["author_id"].isna().all()
    assert crowdvoice.import_files(export(1), old.root)[0].known == 20


def test_personal_columns_and_the_salt_stay_on_this_machine_alone(old):
    run_digest(old)
    assert {path.split("/")[1] for path in holders_of(PHONE, old.root)} == {"withheld"}
    assert holders_of(SALT, old.root) == [".crowdvoice/salt"]
    assert set(published(old, "reviews")["extra"].dropna()) == {'{"Colour":"red"}'}


def test_a_migration_that_was_killed_is_finished_by_the_next_command(old, monkeypatch):
    rewrite, done = migration._rewrite, []

    def dying(*arguments):
        if len(done) == 2:
            raise KeyboardInterrupt
        done.append(rewrite(*arguments))

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(migration, "_rewrite", dying)
        run_stages(old, until="collect")
    run_stages(old, until="collect")
    rows = stored_rows(old)
    assert (len(rows), len({row["review_id"] for row in rows})) == (41, 40)
