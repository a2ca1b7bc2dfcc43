import shutil
from pathlib import Path

import pytest

from crowdvoice.core.reuse import Reuse


@pytest.fixture
def publish(tmp_path):
    """Replaces a folder of two files, and says whether it had to write them."""

    def replace(text, code="1"):
        old, new, calls = tmp_path / "old", tmp_path / "new", []
        new.mkdir()

        def write():
            calls.append([(new / name).write_text(text) for name in "ab"])
            return {new / name: f"note {name}" for name in "ab"}

        reuse = Reuse(tmp_path / "ledger.json", old, new, code)
        before = [path.read_text() for path in old.glob("*")]
        assert reuse.files(text, write) == {new / "a": "note a", new / "b": "note b"}
        assert [path.read_text() for path in old.glob("*")] == before
        shutil.rmtree(old, ignore_errors=True)
        new.rename(old)
        reuse.save()
        assert [(old / name).read_text() for name in "ab"] == [text, text]
        return bool(calls)

    return replace


def test_files_are_written_again_only_for_another_source_or_other_code(publish):
    steps = [("one", "1"), ("one", "1"), ("one", "1"), ("two", "1"), ("two", "2"), ("one", "2")]
    assert [publish(*each) for each in steps] == [True, False, False, True, True, True]


@pytest.mark.parametrize("harm", [Path.unlink, lambda path: path.write_text("edited")])
def test_a_file_that_was_touched_is_written_again(publish, tmp_path, harm):
    publish("one")
    harm(tmp_path / "old" / "b")
    assert publish("one")


def test_where_a_link_fails_all_are_written(publish, monkeypatch):
    def only_the_first(path, target):
        if path.name == "b":
            raise OSError("Too many links")
        link(path, target)

    publish("one")
    link = Path.hardlink_to
    monkeypatch.setattr(Path, "hardlink_to", only_the_first)
    assert publish("one")
