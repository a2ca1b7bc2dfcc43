"""A write of DVC's that stops half way leaves the file as it was."""

import pytest
from dvc import dvcfile, rwlock
from dvc.fs import localfs

from crowdvoice.flows.whole_writes import make_dvc_write_whole


@pytest.fixture(autouse=True)
def _patched(monkeypatch):
    # So that both are put back.
    monkeypatch.setattr(dvcfile, "modify_yaml", dvcfile.modify_yaml)
    monkeypatch.setattr(rwlock, "_edit_rwlock", rwlock._edit_rwlock)
    make_dvc_write_whole()


def test_dvc_lock(tmp_path):
    path = tmp_path / "dvc.lock"
    with dvcfile.modify_yaml(str(path), fs=localfs) as content:
        content["schema"] = "2.0"
    with (
        pytest.raises(Exception, match="cannot represent"),
        dvcfile.modify_yaml(str(path), fs=localfs) as content,
    ):
        content["stages"] = object()
    assert path.read_text() == "schema: '2.0'\n"


def test_the_lock_on_a_stages_paths(tmp_path, monkeypatch):
    with rwlock.rwlock(str(tmp_path), localfs, "first", ["a"], [], False):
        before = (tmp_path / "rwlock").read_text()
        with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
            patch.setattr(rwlock.json, "dump", lambda *arguments: 1 / 0)
            rwlock.rwlock(str(tmp_path), localfs, "second", ["b"], [], False).__enter__()
        assert (tmp_path / "rwlock").read_text() == before
    assert "first" in before
