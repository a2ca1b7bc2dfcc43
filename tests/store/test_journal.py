import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from crowdvoice import UserError
from crowdvoice.core.parquet import VERSION_KEY
from crowdvoice.store.journal import Store


def items(name):
    return pa.table({"domain": ["home", "work"], "item_id": ["1", "1"], "name": [name, "Desk"]})


def test_an_item_is_stored_again_only_when_it_changes(workspace):
    store = Store(workspace)
    names = ("Lamp", "Lamp", "Light", None)
    assert [store.describe_items(items(name).to_pylist()) for name in names] == [2, 0, 1, 0]
    assert store.items()["name"].to_pylist() == ["Light", "Desk"]


def test_a_new_part_sorts_last_even_if_the_clock_went_back(workspace):
    store = Store(workspace)
    future = store.new_part("reviews", "a").with_name("29990101T000000000000-z.parquet")
    future.touch()
    assert store.new_part("reviews", "a").name > future.name


def test_a_part_lost_from_the_journal_is_restored_from_its_mirror(workspace):
    store = Store(workspace)
    store.describe_items(items("Lamp").to_pylist())
    [part] = store.parts("items").values()
    content = part.read_bytes()
    assert [store.mirror(workspace.journal_parts, workspace.raw) for _ in range(2)] == [1, 0]
    part.unlink()
    assert len(store.items()) == 2
    store.mirror(workspace.raw, workspace.journal_parts)
    assert part.read_bytes() == content


def test_a_part_from_a_newer_release_is_refused(workspace):
    store = Store(workspace)
    newer = items("Lamp").replace_schema_metadata({VERSION_KEY: "99"})
    pq.write_table(newer, store.new_part("items", "a"))
    with pytest.raises(UserError, match="Upgrade"):
        store.items()
