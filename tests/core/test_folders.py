import os
import threading

import pytest

from crowdvoice.core import folders
from crowdvoice.core.folders import replacing_folders


def replace(root, text, *names):
    with replacing_folders(root / "scratch", *(root / name for name in names)) as asides:
        for aside in asides:
            (aside / "file").write_text(text)


def test_a_reader_never_finds_the_folder_absent(tmp_path):
    replace(tmp_path, "0", "tables")
    writer = threading.Thread(target=lambda: [replace(tmp_path, "1", "tables") for _ in range(200)])
    writer.start()
    found = set()
    while writer.is_alive() or not found:
        found.add(os.access(tmp_path / "tables", os.F_OK))
    assert found == {True}
    assert (tmp_path / "tables" / "file").read_text() == "1"


def test_if_the_second_folder_cannot_be_switched_the_first_goes_back(tmp_path, monkeypatch):
    replace(tmp_path, "old", "tables", "report")
    exchange = folders.exchange

    def fail_on_report(first, second):
        if second.name == "report":
            raise OSError("disk trouble")
        exchange(first, second)

    monkeypatch.setattr(folders, "exchange", fail_on_report)
    with pytest.raises(OSError, match="disk trouble"):
        replace(tmp_path, "new", "tables", "report")
    assert [path.read_text() for path in tmp_path.rglob("file")] == ["old", "old"]
