import json

import pytest

import crowdvoice
from crowdvoice.config.stages import CheckSettings
from crowdvoice.core.parquet import read_parquet, to_frame
from crowdvoice.datasets import catalog, formats
from crowdvoice.datasets.formats import read_summary_set
from crowdvoice.datasets.recipes import RECIPES
from crowdvoice.readers.tables import read_table
from crowdvoice.store.journal import Store
from crowdvoice.tasks.validation.expectations import check_batch, suspect_copies

ROWS = {
    "amazon-2018": 21_000,
    "amazon-books": 10_325,
    "amazon-devices": 27_160,
    "amazon-music": 10_000,
    "asap-sas": 22_267,
    "bank-apps": 9_030,
    "blitzer": 8_000,
    "blitzer-unlabelled": 24_000,
    "copycat": 480,
    "crowdwsa": 4_490,
    "fewsum": 1_280,
    "oposum": 300,
    "skytrax": 6_767,
    "zh-amazon": 8_000,
    "zh-shopping": 62_774,
}


def test_every_set_has_a_recipe():
    marked = {"banking77", "diaasq-zh", "dmaste", "hu-liu", "mams", "semeval16"}
    assert RECIPES.keys() == catalog.catalog().keys() - marked == ROWS.keys()


@pytest.mark.slow
@pytest.mark.long
@pytest.mark.parametrize("name", ROWS)
def test_every_row_of_a_real_set_is_stored_and_passes_the_checks(shared, workspace, name):
    reports = crowdvoice.fetch(name, workspace.root, shared / "data")
    assert sum(report.added + report.known for report in reports) == ROWS[name]
    assert not any(report.rejected or report.revised for report in reports)
    parts = [to_frame(read_parquet(path)) for path in Store(workspace).parts().values()]
    assert [len(part) for part in parts] == [report.added for report in reports]
    for part in parts:
        rows = part[["review_id"]].assign(
            text=part["text"].str.strip().replace("", None),
            is_short=False,
            rating_share=(part["rating"] / part["rating_max"]).astype(float),
        )
        rows["copies"] = suspect_copies(rows)
        assert [
            check.name for check in check_batch(rows, None, CheckSettings()) if not check.passed
        ] == []


def test_unlabelled_files_leak_no_label(tmp_path):
    path = tmp_path / "books" / "review_negative"
    path.parent.mkdir()
    path.write_text("Dull\n")
    [row] = read_table(RECIPES["blitzer-unlabelled"](path)).to_pylist()
    assert (row["domain"], row["text"]) == ("books", "Dull")
    assert "negative" not in str(row)


def test_blitzer_tags_are_not_xml(tmp_path):
    cells = {
        "unique_id": "0012:dull:u1",
        "asin": "0012",
        "product_name": "Salt & <Pepper>",
        "helpful": "",
        "rating": "2.0",
        "title": "Dull",
        "date": "May 3, 2006",
        "reviewer": "u1",
        "review_text": "Caf\xe9 \x1a\n<data>\nend",
    }
    tags = "".join(f"<{name}>\n{cell}\n</{name}>\n" for name, cell in cells.items())
    path = tmp_path / "negative.review"
    path.write_text(f"<review>\n{tags}</review>\n" * 2, encoding="latin-1")
    first, _ = formats.blitzer_drafts(path).to_pylist()
    assert (first["text"], first["rating"]) == ("Café \ufffd\n<data>\nend", 2)
    assert (first["item_name"], first["posted_at"].year) == ("Salt & <Pepper>", 2006)


def test_oposum_segments_are_spans_of_their_review(tmp_path):
    path = tmp_path / "tv-dev.asp"
    path.write_text("Price|Sound\n\nB1-0000\nCheap,\t0\nbut loud.\t0 1\n\nB2-0001\nQuiet.\t1\n")
    first, second = formats.oposum_drafts(path).to_pylist()
    assert (first["text"], second["item_id"], second["domain"]) == ("Cheap, but loud.", "B2", "tv")
    last = json.loads(first["extra"])["segments"][1]
    assert last == {"start": 7, "end": 16, "aspects": ["Price", "Sound"]}


def test_a_summary_set_gives_reviews_and_references(tmp_path):
    path = tmp_path / "test.csv"
    path.write_text(
        "cat\tgroup_id\trev1\trev2\tsumm1\trating1\trating2\n"
        'cloth\t0012\tWarm.\t"A 5"" hem."\tWarm and long.\t5.0\t2.0\n'
    )
    reviews, references = read_summary_set(path)
    assert references == {"0012": ["Warm and long."]}
    assert reviews[["item_id", "text", "label"]].to_numpy().tolist() == [
        ["0012", "Warm.", 1],
        ["0012", 'A 5" hem.', 0],
    ]
