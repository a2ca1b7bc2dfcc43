import gzip
import json
import zipfile

import pytest

import crowdvoice
from crowdvoice import UserError
from crowdvoice.core.readers import limits

LONG = "x" * 5_000


@pytest.mark.parametrize(
    ("limit", "name", "data"),
    [
        ("MAX_FIELD_CHARACTERS", "a.csv", f"text,stars\n{LONG},4\n"),
        ("MAX_FIELD_CHARACTERS", "a.jsonl", json.dumps({"text": LONG})),
        ("MAX_LINE_CHARACTERS", "a.txt", LONG),
        ("MAX_OBJECT_CHARACTERS", "a.json", json.dumps({"reviews": [{"text": LONG}]})),
        ("MAX_PAGE_CHARACTERS", "a.html", LONG),
        ("MAX_COLUMNS", "a.csv", "text" + ",c" * 200 + "\nFine"),
        ("MAX_REJECTED_ROWS", "a.csv", "text,stars\nFine,4\n" + "a,b,c\n" * 200),
    ],
    ids=lambda value: value[:22],
)
def test_a_file_over_a_limit_is_told_the_limit(save, monkeypatch, limit, name, data):
    monkeypatch.setattr(limits, limit, 100)
    with pytest.raises(UserError, match=r"\b100 (characters|columns|rows)"):
        crowdvoice.read(save(data, name))


def test_a_field_at_the_limit_is_read_whole(save):
    text = "好" * limits.MAX_FIELD_CHARACTERS
    assert crowdvoice.read(save(f'text,size\n"{text}",5" wide\n'))["text"][0] == text


def test_archives_that_expand_too_far_are_refused(save, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "FREE_EXPANSION_BYTES", 1_000)
    data = b"text\n" + b"Fine\n" * 1_000_000
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.csv", data)
    for path in (tmp_path / "a.zip", save(gzip.compress(data), "a.txt.gz")):
        with pytest.raises(UserError, match="200 times its size"):
            crowdvoice.read(path)
