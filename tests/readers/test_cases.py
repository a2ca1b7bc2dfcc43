"""Small invented files in the shapes of real exports, each read with no options."""

import json
import re
import shlex
from pathlib import Path

import pandas as pd
import pytest

import crowdvoice
from crowdvoice import UserError

CASES = Path(__file__).with_name("cases")
EXPECTED = json.loads((CASES / "expected.json").read_text("utf-8"))
REFUSED = {"one_bad_byte.csv": "line 3", "no_header.csv": "header"}


@pytest.mark.parametrize("name", sorted(EXPECTED.keys() - REFUSED.keys()))
def test_an_export_is_read_right(name, tmp_path):
    expected, also = EXPECTED[name], EXPECTED[name].get("also", {})
    [report] = crowdvoice.import_files(CASES / name, out=tmp_path / "out.parquet")
    rows = pd.read_parquet(tmp_path / "out.parquet")
    items = rows["item_id"].mask(rows["item_id"] == Path(name).stem)
    rows = rows.assign(item=items, date=rows["posted_at"].dt.strftime("%F"))
    first = rows[list(expected["first"])].astype(object).iloc[0]
    assert first.where(first.notna(), None).to_dict() == expected["first"]
    assert len(rows) == also.get("rows_if_replies_are_kept", expected["rows"])
    assert items.nunique() == also.get("items", items.nunique())
    assert set(also.get("withheld", [])) <= set(report.withheld)
    assert all(part in rows["text"][2] for part in also.get("row_3_text_contains", []))
    assert "row_2_date" not in also or rows["date"][1] == also["row_2_date"]


@pytest.mark.parametrize(
    "name", ["feedback_flag.tsv", "booking_two_texts.csv", "jd_contents.csv", "french_headers.csv"]
)
def test_a_column_of_remarks_changes_no_review(name, tmp_path):
    header, *lines = (CASES / name).read_text("utf-8").splitlines()
    mark = max("\t;,", key=header.count)
    lines = [f"{header}{mark}Remarks", *(f"{line}{mark}checked" for line in lines)]
    (tmp_path / name).write_text("\n".join(lines), "utf-8")
    plain, marked = (crowdvoice.read(x / name)[["text", "title"]] for x in (CASES, tmp_path))
    assert marked.equals(plain)


def test_a_row_of_units_is_no_review(save):
    rows = crowdvoice.read(save("text,rating,price\n,-,$\n👍,5,9\nToo loud,2,9\n"))
    assert rows["text"].tolist() == ["👍", "Too loud"]


@pytest.mark.parametrize(("name", "cause"), REFUSED.items())
def test_an_export_that_cannot_be_read_is_refused_with_its_cause(name, cause):
    with pytest.raises(UserError, match=cause):
        crowdvoice.read(CASES / name)


def test_the_flag_that_a_refusal_suggests_reads_every_row():
    with pytest.raises(UserError) as refusal:
        crowdvoice.read(CASES / "no_header.csv")
    _, pair = shlex.split(re.search("add (.*) to the command", str(refusal.value))[1])
    rows = crowdvoice.read(CASES / "no_header.csv", mapping=dict([pair.split("=")]))
    assert (len(rows), rows["text"][0][:15]) == (3, "El temporizador")
