import csv
import io

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import crowdvoice
from crowdvoice import UserError
from crowdvoice.readers import limits

reusing_fixtures = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


@pytest.mark.slow
@reusing_fixtures
@given(
    texts=st.lists(st.text("ab \"',;\n\\好", max_size=12), min_size=1, max_size=6),
    delimiter=st.sampled_from(",;\t|"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    batch_bytes=st.sampled_from([1, 20, 10_000]),
)
def test_any_valid_csv_keeps_its_texts(save, monkeypatch, texts, delimiter, quoting, batch_bytes):
    monkeypatch.setattr(limits, "BATCH_BYTES", batch_bytes)
    file = io.StringIO()
    rows = [("product", "text", "stars"), *(("lamp", text, 4) for text in texts)]
    csv.writer(file, delimiter=delimiter, quoting=quoting).writerows(rows)
    assert list(crowdvoice.read(save(file.getvalue()))["text"]) == texts


@pytest.mark.slow
@reusing_fixtures
@given(lines=st.lists(st.text('ab",', min_size=1, max_size=8), min_size=1, max_size=6))
def test_no_letter_of_a_broken_csv_is_lost(save, workspace, lines):
    path = save("title,text\nx,y\n" + "\n".join(lines))
    [report] = crowdvoice.import_files(path, workspace.root)
    reviews = crowdvoice.read(path)
    kept = "".join(reviews["title"].fillna("") + reviews["text"])
    rejected = report.rejected_path.read_text().splitlines() if report.rejected else []
    kept += "".join(line.partition('"content"')[2] for line in rejected)
    assert [kept.count(letter) for letter in "ab"] == ["".join(lines).count(x) for x in "ab"]


@pytest.mark.parametrize(
    ("name", "data", "texts"),
    [
        ("a.csv", 'text,stars\n"Best ever,5\nFine,4\n"Ok",3\n', ['"Best ever', "Fine", "Ok"]),
        ("a.csv", 'text,stars\nA 5" screen,5\nA 7" one,4\n', ['A 5" screen', 'A 7" one']),
        ("a.csv", 'text,stars\n"Says \\"hi\\", twice",5\n', ['Says "hi", twice']),
        ("a.tsv", 'text\tstars\n"Best\t5\nFine\t4\nA 7"\t3\n', ['"Best', "Fine", 'A 7"']),
        ("a.csv", "text\nGood, book, product\nBad; dull\n", ["Good, book, product", "Bad; dull"]),
        ("a.csv", "title,text\nmy title,my text\n", ["my text"]),
        ("a.csv", "text,stars\nFine,4\nAverage,3\n", ["Fine", "Average"]),
    ],
)
def test_odd_rows_swallow_no_others(save, name, data, texts):
    assert list(crowdvoice.read(save(data, name))["text"]) == texts


def test_a_quote_that_never_closes_costs_nothing_in_a_long_file(save):
    rows = limits.MAX_FIELD_CHARACTERS // 1_000 + 10
    path = save('text\tstars\n"Best\t5\n' + ("x" * 1_000 + "\t4\n") * rows, "a.tsv")
    assert len(crowdvoice.read(path)) == rows + 1


def test_read_warns_of_the_rows_that_it_leaves_out(save, caplog):
    reviews = crowdvoice.read(save("text,stars\nFine,4\nGood, cheap,5\nOk,3\n"))
    assert list(reviews["text"]) == ["Fine", "Ok"]
    assert "too many fields: 1 (line 3)" in caplog.text


def test_commas_in_reviews_do_not_hide_tabs_under_an_unknown_header(save):
    path = save("shop\twords\nnorth\tHot, loud, cheap\nsouth\tDim, small, dear\neast\tFine\n")
    assert list(crowdvoice.read(path)["text"]) == ["Hot, loud, cheap", "Dim, small, dear", "Fine"]


def test_a_few_rows_with_no_header_are_not_guessed_at(save):
    with pytest.raises(UserError, match=r"no header.*'text=column 1'"):
        crowdvoice.read(save("Boils fast,5\nLeaks,1\n"))


@pytest.mark.parametrize("text", ["Très bon café", "电池不耐用", "Очень хороший", "I’d buy it"])
@pytest.mark.parametrize("place", [0, 1, 300])
def test_one_damaged_byte_does_not_garble_the_other_lines(tmp_path, text, place):
    lines = [text.encode()] * 300
    lines.insert(place, b"Caf\xe9 ok")
    (path := tmp_path / "reviews.csv").write_bytes(b"\n".join([b"text", *lines]))
    with pytest.raises(UserError, match=f"line {place + 2}: it is not utf-8 text"):
        crowdvoice.read(path)
