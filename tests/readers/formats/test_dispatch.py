"""The same reviews give the same table, however they were saved."""

import gzip
import json
import zipfile
from datetime import UTC, datetime

import pandas as pd
import pytest
import xlsxwriter

import crowdvoice
from crowdvoice import UserError
from crowdvoice.core.parquet import to_table
from crowdvoice.core.schema import REVIEW_SCHEMA

FRAME = pd.DataFrame(
    {
        "product_id": ["0012", "080241270X", "0012", "1e5"],
        "reviewer": ["u1", "u2", "u3", "u4"],
        "rating": [4.5, 1, 3, 5],
        "date": ["2024-01-15", "2024-02-03", "2024-03-28", "2023-12-01"],
        "text": ['Boils fast; says "done", too.', "NA", "Two lines\nof woe.", "=很好用"],
    }
)
RECORDS = FRAME.to_dict("records")
CSV = FRAME.to_csv(index=False)


def content(files, **options):
    return crowdvoice.read(files, **options).drop(columns=["source", "collected_at"])


def test_a_clean_table_gives_the_schema_and_its_values(save):
    reviews = crowdvoice.read(save(CSV))
    assert list(reviews) == REVIEW_SCHEMA.names
    first = to_table(reviews, REVIEW_SCHEMA).to_pylist()[0]
    assert (first["source"], first["domain"]) == ("reviews", "default")
    assert (first["rating"], first["rating_max"], first["label"], first["grade"]) == (4.5, 5, 1, 3)
    assert first["posted_at"] == datetime(2024, 1, 15, tzinfo=UTC)
    assert list(reviews["item_id"]) == list(FRAME["product_id"])
    assert list(reviews["text"]) == list(FRAME["text"])


SAVED = {
    "bom and crlf.csv": "\ufeff" + CSV.replace("\n", "\r\n"),
    "semicolons.csv": FRAME.to_csv(index=False, sep=";", decimal=","),
    "sep line.csv": "sep=;\n" + FRAME.to_csv(index=False, sep=";"),
    "title.csv": "Reviews\nExported by the shop, in May\n\n" + CSV,
    "empty rows.csv": CSV.replace("\n0012", "\n,,,,\n\n0012") + " \n",
    "total.csv": CSV + "Total,,13.5,,\n",
    "header.CSV": CSV.replace("product_id,reviewer,rating", " Product ID ,REVIEWER,Rating (1-5)"),
    "chinese.csv": CSV.replace(
        "product_id,reviewer,rating,date,text", "商品ID,昵称,评分,日期,评论内容"
    ),
    "wordy.csv": CSV.replace("4.5,2024-01-15", '4.5 out of 5 stars,"Reviewed on January 15, 2024"'),
    "joined.csv": FRAME[:2].to_csv(index=False) + "\ufeff" + FRAME[2:].to_csv(index=False),
    "tabs.tsv": FRAME.to_csv(index=False, sep="\t"),
    "tabs.txt": FRAME.to_csv(index=False, sep="\t"),
    "packed.csv.gz": gzip.compress(CSV.encode()),
    "lines.jsonl": "\n".join(map(json.dumps, RECORDS)),
    "lines.json": "\n".join(map(json.dumps, RECORDS)),
    "array.json": "\ufeff" + json.dumps(RECORDS, indent=1),
    "wrapped.json": json.dumps({"message": "ok", "tags": [{}], "data": {"rows": RECORDS}}),
    "pandas.json": FRAME.to_json(),
    "by label.json": FRAME.to_json(orient="index"),
    "split.json": FRAME.to_json(orient="split"),
    "lists.json": json.dumps(FRAME.to_dict("list")),
    "header ends in comma.csv": CSV.replace("text\n", "text,\n", 1),
    "table.parquet": FRAME.assign(date=pd.to_datetime(FRAME["date"])).to_parquet(),
}


@pytest.mark.parametrize("name", SAVED)
@pytest.mark.parametrize("in_batches", [False, True])
def test_every_way_of_saving_gives_the_same_rows(save, request, name, in_batches):
    expected = content(FRAME)
    if in_batches:
        request.getfixturevalue("small_batches")
    pd.testing.assert_frame_equal(content(save(SAVED[name], name)), expected)


def test_a_workbook_is_read_from_each_sheet_of_reviews(tmp_path):
    path = tmp_path / "reviews.xlsx"
    options = {"options": {"strings_to_formulas": False}}
    dated = FRAME.assign(date=pd.to_datetime(FRAME["date"]))
    with pd.ExcelWriter(path, engine="xlsxwriter", engine_kwargs=options) as writer:
        pd.DataFrame({"exported": ["May"]}).to_excel(writer, sheet_name="About", index=False)
        dated[:2].to_excel(writer, sheet_name="One", index=False, startrow=2, startcol=1)
        dated[2:].to_excel(writer, sheet_name="Two", index=False)
    pd.testing.assert_frame_equal(content(path), content(FRAME))
    assert "About" in str(crowdvoice.import_files(path, out=tmp_path / "out.csv")[0])


def test_a_stray_cell_in_the_far_corner_is_refused_before_it_is_loaded(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "far.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_column("A1", ["text", "Fine"])
        sheet.write("XFD1048576", "x")
    with pytest.raises(UserError, match="XFD1048576"):
        crowdvoice.read(tmp_path / "far.xlsx")


def test_folders_and_zips_are_read_by_name_and_say_what_they_skip(save, tmp_path, caplog):
    members = {
        "b/later.jsonl": "\n".join(map(json.dumps, RECORDS[2:])),
        "a.csv": FRAME[:2].to_csv(index=False),
        "README.txt": "About these files",
        "__MACOSX/._a.csv": "\0",
    }
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        for name, text in members.items():
            archive.writestr(name, text)
            save(text, f"folder/{name}")
    for name in ("all.zip", "folder"):
        pd.testing.assert_frame_equal(content(tmp_path / name), content(FRAME))
        assert f"{name}: skipped README.txt" in caplog.text


def test_plain_text_has_a_review_on_each_line(save):
    reviews = crowdvoice.read(save('Good, cheap\r\n\r\n"Bad" lid\r\nNA', "kettle.txt"))
    assert list(reviews["text"]) == ["Good, cheap", '"Bad" lid', "NA"]
    assert set(reviews["item_id"]) == {"kettle"}


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("utf-16", "The lid won’t close."),
        ("cp1252", "Le couvercle est déjà cassé, très déçu."),
        ("cp1250", "Pokrywka się nie domyka, szkoda pieniędzy."),
        ("cp1251", "Крышка не закрывается, очень жаль."),
        ("gb18030", "盖子关不上，很失望。"),
        ("cp932", "ふたが閉まらなくて残念です。"),
    ],
)
def test_the_usual_encodings_are_read_however_late_they_show(save, encoding, text):
    path = save(("text\n" + "Fine\n" * 30_000 + f'"{text}"\n').encode(encoding))
    assert crowdvoice.read(path)["text"].iloc[-1] == text


def test_a_damaged_byte_is_refused_with_its_line_and_makes_no_other_encoding(save):
    lines = [b"text", *["Très déçu".encode()] * 40, b"cass\xc3", "Génial".encode()]
    with pytest.raises(UserError, match="line 42: it is not utf-8"):
        crowdvoice.read(save(b"\n".join(lines)))


@pytest.mark.parametrize("name", ["bom and crlf.csv", "array.json"])
def test_a_byte_order_mark_is_no_text_when_utf8_is_named(save, name):
    pd.testing.assert_frame_equal(
        content(save(SAVED[name], name), encoding="utf-8"), content(FRAME)
    )


@pytest.mark.parametrize("suffix", [".parquet", ".csv", ".jsonl"])
def test_its_own_output_reads_back_unchanged(tmp_path, suffix):
    out = tmp_path / f"out{suffix}"
    crowdvoice.import_files(FRAME.assign(colour="'=red", title="-1"), out=out)
    again = crowdvoice.read(out)
    pd.testing.assert_frame_equal(content(again), content(FRAME.assign(colour="'=red", title="-1")))
    pd.testing.assert_frame_equal(crowdvoice.read(again), again)


def test_a_frame_gives_a_row_for_every_row_with_distinct_ids():
    frame = pd.DataFrame({"id": [7, 7, None, None], "text": ["Same", "Same", None, 5]})
    reviews = crowdvoice.read(frame)
    assert list(reviews["text"]) == ["Same", "Same", "", "5"]
    assert reviews["review_id"][0] == "7"
    assert reviews["review_id"].is_unique
    assert list(crowdvoice.read(frame[:0])) == REVIEW_SCHEMA.names


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("empty.csv", "", "holds no reviews"),
        ("header.csv", "text,rating\n", "holds no reviews"),
        ("none.json", '{"reviews": []}', "holds no reviews"),
        ("wide.csv", "text\nFine\n".encode("utf-16-le"), "no column known"),
        ("notes.docx", "x", "Cannot tell the format"),
        ("cut.csv.gz", gzip.compress(CSV.encode())[:-20], "damaged or cut short"),
        ("fake.zip", "text", "damaged or cut short"),
        ("fake.parquet", "text", "cannot be read as Parquet"),
        ("fake.xlsx", "text", "cannot be read as a workbook"),
        ("broken.jsonl", "{oops\n", "line 1"),
    ],
)
def test_an_unreadable_file_is_named_with_its_cause(save, name, data, cause):
    with pytest.raises(UserError, match=f"{name}.*{cause}|{cause}.*{name}"):
        crowdvoice.read(save(data, name))
