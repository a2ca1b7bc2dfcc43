"""`import` into a workspace, from Python and from the command line."""

import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

import crowdvoice
from crowdvoice import UserError
from crowdvoice.cli.app import app
from tests.crawlers.loopback import stored_rows

HEADER = "product,reviewer,stars,text\n"
ROWS = ["Kettle,u1,5,Boils fast\n", "Kettle,u2,1,Leaks\n", "Lamp,u3,3,Dim\n"]


def test_overlapping_exports_add_only_what_is_new(save, workspace):
    first = save(HEADER + ROWS[0] + ROWS[1], "may.csv")
    second = save(HEADER + ROWS[2] + ROWS[1], "june.csv")
    reports = crowdvoice.import_files([first, second, first], workspace.root)
    assert [(report.added, report.known) for report in reports] == [(2, 0), (1, 1), (0, 2)]
    assert [row["text"] for row in stored_rows(workspace)] == ["Boils fast", "Leaks", "Dim"]


def test_unseen_changes_from_saving_again_add_nothing(save, workspace):
    first = save(HEADER + "Café set,Zoë,5,Très bon\n", "first.csv")
    again = save(HEADER + "Cafe\u0301\xa0set,Zoe\u0308,5, Tre\u0300s\xa0bon \n", "again.csv")
    reports = crowdvoice.import_files([again, first], workspace.root)
    assert [(report.added, report.known) for report in reports] == [(1, 0), (0, 1)]
    [row] = stored_rows(workspace)
    assert (row["item_id"], row["text"]) == ("Café set", " Tre\u0300s\xa0bon ")


def test_a_table_written_with_out_is_salted_and_known_like_its_file(save, workspace, tmp_path):
    path, out = save(HEADER + "".join(ROWS)), tmp_path / "out.csv"
    crowdvoice.import_files(path, out=out)
    reports = crowdvoice.import_files([out, path], workspace.root)
    assert [report.known for report in reports] == [0, 3]
    assert stored_rows(workspace)[0]["author_id"] != crowdvoice.read(path)["author_id"][0]


def test_rejected_rows_are_counted_and_kept_once(save, workspace):
    path = save(HEADER + ROWS[0] + "Lamp,u2\n" + "Lamp,u3,4,Warm, dim\n" + "Lamp,u4,4,\n")
    crowdvoice.import_files(path, workspace.root)
    [report] = crowdvoice.import_files(path, workspace.root)
    assert (report.read, report.known) == (4, 2)
    assert report.rejected == {"too few fields": 1, "too many fields": 1}
    [kept] = (workspace.journal / "rejected").iterdir()
    assert json.loads(kept.read_text().splitlines()[1]) == {
        "line": 4,
        "reason": "too many fields",
        "content": "Lamp,u3,4,Warm, dim",
    }


def test_one_bad_file_leaves_the_store_as_it_was(save, workspace):
    files = [save(HEADER + ROWS[0] + "short\n", "good.csv"), save("a,b\n1,2\n", "bad.csv")]
    with pytest.raises(UserError, match=r"bad\.csv"):
        crowdvoice.import_files(files, workspace.root)
    assert not [path for path in workspace.root.rglob("*") if path.suffix in (".parquet", ".jsonl")]


def test_out_never_overwrites_an_input(save):
    path = save(HEADER + ROWS[0])
    with pytest.raises(UserError, match="one of the files to read"):
        crowdvoice.import_files(path, out=path)
    assert path.read_text() == HEADER + ROWS[0]


def test_the_command_prints_what_it_did(save, workspace):
    path = save("product,stars,Words\nKettle,5,Hot\nLamp,4,Dim\n")
    flags = ["-w", str(workspace.root), "--map", "text=Words", "--domain", "home"]
    output = CliRunner().invoke(app, ["import", str(path), *flags]).output
    assert "product -> item_name, stars -> rating, Words -> text" in output
    assert "home (2 items)" in output
    assert "2 read, 2 added, 0 already known, 0 rejected" in output


def test_a_files_control_codes_do_not_reach_the_terminal(save, workspace):
    path = save("product,text\n\x1b]0;Kettle,Hot\n")
    output = CliRunner().invoke(app, ["import", str(path), "-w", str(workspace.root)]).output
    assert "(item  ]0;Kettle)" in output


@pytest.mark.slow
def test_a_mistake_gets_one_line_and_a_failing_exit(workspace):
    command = [sys.executable, "-m", "crowdvoice", "import", "nowhere.csv"]
    result = subprocess.run(command, cwd=workspace.root, capture_output=True, text=True)
    assert result.returncode == 1
    [line] = result.stderr.splitlines()
    assert "There is no file nowhere.csv" in line


def test_a_page_of_no_known_site_is_refused(save):
    with pytest.raises(UserError, match=r"page\.html"):
        crowdvoice.read(save("<html><body>Hello</body></html>", "page.html"))


def test_saved_pages_are_imported_and_blocked_ones_named(shared, workspace):
    page = shared / "pages" / "skytrax" / "airline_ba_2024.html"
    reports = crowdvoice.import_files([page, page], workspace.root, domain="flights")
    assert [(report.added, report.known) for report in reports] == [(10, 0), (0, 10)]
    assert reports[0].items == {"flights": ["british-airways"]}
    with pytest.raises(UserError, match="robot check"):
        crowdvoice.read(shared / "pages" / "amazon" / "blocked_captcha.html")
