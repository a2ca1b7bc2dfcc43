"""Columns that only the words of their names, or their values, give away."""

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import crowdvoice
from crowdvoice import UserError
from crowdvoice.readers.import_report import ImportReport
from tests.support import make_reviews

TEXTS = list(make_reviews(items=2)["text"])
STARS, DAYS = [5, 1, 4, 5, 2, 3] * 2, [f"2024-03-{day:02}" for day in range(10, 22)]
ANSWERS = [
    f"Thank you, guest {n}. " + "We are always glad to hear from you. " * 4 for n in range(12)
]
TITLES = [f"Day {n} was fine" for n in range(12)]
NAMES = ["Moth Harbour", "Tin Orchard"] * 6


def report_of(columns, tmp_path, **options) -> ImportReport:
    [report] = crowdvoice.import_files(
        pd.DataFrame(columns), out=tmp_path / "out.parquet", **options
    )
    return report


@pytest.mark.parametrize(
    "names",
    [
        ("ReviewBody", "ReviewHeader", "OverallStars", "DateWritten", "GameTitle"),
        (
            "node.review.text",
            "node.review.title",
            "node.review.score",
            "node.createdAt",
            "node.product.name",
        ),
        ("Bewertungstext", "Überschrift", "Sterne", "Erstellt", "Produktname"),
        ("Текст отзыва", "Заголовок", "Оценка", "Дата", "Название товара"),
        ("レビュー本文", "レビュータイトル", "評価", "投稿日時", "商品名"),
        ("用户评价正文", "点评标题", "总体评分", "提交时间", "应用名称"),
    ],
)
def test_names_are_known_by_their_words_in_any_order_of_columns(names, tmp_path):
    columns = dict(zip(names, (TEXTS, TITLES, STARS, DAYS, NAMES), strict=True))
    expected = dict(zip(("text", "title", "rating", "posted_at", "item_name"), names, strict=True))
    for order in (names, names[::-1]):
        assert report_of({name: columns[name] for name in order}, tmp_path).columns == expected


def test_values_alone_tell_the_text_the_rating_the_date_and_an_item_that_is_talked_of(tmp_path):
    items = ["Acme Steel Kettle One", "Acme Paper Lantern Two"] * 6
    texts = [f"My {item.split()[2]}: {text}" for item, text in zip(items, TEXTS, strict=True)]
    columns = {"sorszám": range(1, 13), "mit": items, "mikor": DAYS, "pont": STARS, "szöveg": texts}
    found = report_of(columns, tmp_path).columns
    assert found == {"item_name": "mit", "posted_at": "mikor", "rating": "pont", "text": "szöveg"}


@pytest.mark.parametrize(
    "others",
    [
        {"Owner Response Text": [f"Thank you for telling us, guest {n}." for n in range(12)]},
        {"reply_date": DAYS, "Date Flown": DAYS, "scraped_at": DAYS},
        {"average_rating": STARS, "quantity": STARS, "App Version": ["2.1.15", "2.1.16"] * 6},
        {"food_rating": STARS, "seat_rating": STARS[::-1]},
        {"country": ["United Kingdom", "New Zealand"] * 6, "cabin": ["Economy", "First"] * 6},
        {"description": ["A kettle of brushed steel that boils in a minute."] * 12},
        {"Material Type:": ["Made of cotton and a little polyester twill."] + [""] * 11},
        {"Submitted": ["01/02/2024", "03/04/2024"] * 6, "NPS Score": [20, 90] * 6},
    ],
)
def test_what_only_looks_like_a_field_is_left_alone(others, tmp_path):
    assert report_of(others | {"Customer Review Text": TEXTS}, tmp_path).columns == {
        "text": "Customer Review Text"
    }


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"Review Content": TEXTS, "Comment Content": ANSWERS}, {"text": "Review Content"}),
        (
            {"Review": ["Super!", "Nice"] * 6, "Summary": TEXTS},
            {"text": "Summary", "title": "Review"},
        ),
        ({"text": TEXTS, "rating": [""] * 12, "stars": STARS}, {"rating": "stars"}),
        (
            {"text": TEXTS, "rating": [4.3, 3.9] * 6, "review_rating": STARS},
            {"rating": "review_rating"},
        ),
        ({"text": TEXTS, "place_id": ["a", "b"] * 6, "name": NAMES}, {"item_name": "name"}),
        ({"Yorum": TEXTS, "Ürün Adı": NAMES}, {"item_name": "Ürün Adı"}),
    ],
)
def test_of_two_likely_columns_the_reviews_own_is_taken(columns, expected, tmp_path):
    assert expected.items() <= report_of(columns, tmp_path).columns.items()


def test_no_stars_on_goodreads_is_no_rating():
    ids = {"user_id": "u", "book_id": "b", "review_id": ["1", "2"], "date_added": DAYS[:2]}
    rows = crowdvoice.read(pd.DataFrame(ids | {"rating": [0, 1], "review_text": TEXTS[:2]}))
    assert rows["rating"].isna().tolist() == rows["label"].isna().tolist() == [True, False]


def test_a_date_with_its_year_after_the_time_is_read(save):
    rows = crowdvoice.read(save("text,date_added\nToo loud,Thu Mar 14 22:05:00 -0700 2024\n"))
    assert str(rows["posted_at"][0]) == "2024-03-15 05:05:00+00:00"


def test_verdicts_that_repeat_as_titles_are_no_items(tmp_path):
    columns = {"title": ["Great", "Awful"] * 6, "text": TEXTS}
    assert report_of(columns, tmp_path).columns == {"title": "title", "text": "text"}


def test_what_was_left_unused_is_named_with_a_flag(tmp_path):
    report = report_of({"text": TEXTS, "Date Flown": DAYS, "Store Name": NAMES}, tmp_path)
    assert "Date Flown could be the date. To use one: --map 'posted_at=Date Flown'" in str(report)
    assert report.unused["item_name"] == ["Store Name"]


@pytest.mark.parametrize(
    ("column", "values", "field", "scale"),
    [
        ("score", [1, 0, 2, 340, 1, 18] * 2, "helpful_votes", None),
        ("score", [1, -4, 2, 3, 1, 5] * 2, "helpful_votes", None),
        ("score", [10, 2, 9, 8, 1, 7] * 2, "rating", 10),
        ("nps", [0, 2, 3, 5, 1, 4] * 2, "rating", 10),
        ("title", NAMES, "item_name", None),
        ("title", ["Five Stars", "One Star"] * 6, "title", 5),
    ],
)
def test_values_overrule_a_name(column, values, field, scale, tmp_path):
    stars = {"stars": [5, 1] * 6} if field == "title" else {}
    assert report_of({"text": TEXTS, column: values} | stars, tmp_path).columns[field] == column
    found = pd.read_parquet(tmp_path / "out.parquet")["rating_max"].dropna()
    assert set(found) == ({scale} if scale else set())


def test_two_texts_of_unknown_names_are_a_question_whose_answers_work():
    rows = pd.DataFrame({"első": TEXTS, "második": TEXTS[::-1]})
    with pytest.raises(UserError, match=r"'első' .such as 'The .*'text=első' --map 'text=második'"):
        crowdvoice.read(rows)
    for texts in (["első", "második"], "első, második"):
        assert (
            crowdvoice.read(rows, mapping={"text": texts})["text"][0]
            == f"{TEXTS[0]}\n\n{TEXTS[-1]}"
        )


@given(
    st.lists(
        st.tuples(
            *[
                st.sampled_from(
                    ["Thin walls.", "No lift", "", None, "N/A", " none. ", "No cons!", "无"]
                )
            ]
            * 2
        ),
        min_size=1,
        max_size=5,
    )
)
def test_a_review_in_parts_keeps_all_that_says_something(pairs):
    rows = crowdvoice.read(
        pd.DataFrame(pairs, columns=["pros", "cons"]), mapping={"text": ["pros", "cons"]}
    )
    said = ["\n\n".join(x for x in pair if x in ("Thin walls.", "No lift")) for pair in pairs]
    assert list(rows["text"]) == said


@pytest.mark.parametrize("name", ["reviews.csv", "reviews.xlsx"])
def test_a_file_with_no_header_comes_in_whole(name, tmp_path):
    frame, path = pd.DataFrame([DAYS, STARS, TITLES, TEXTS]).T, tmp_path / name
    (frame.to_csv if name.endswith("csv") else frame.to_excel)(path, index=False, header=False)
    rows = crowdvoice.read(path)
    assert [list(rows[x]) for x in ("text", "title", "rating")] == [TEXTS, TITLES, STARS]
    assert rows["posted_at"].count() == 12


def test_one_column_with_no_header_keeps_its_first_review_and_its_commas(save):
    texts = ["Hot, loud and cheap.", "It leaks", "Dim, small, dear"]
    assert list(crowdvoice.read(save("\n".join(texts)))["text"]) == texts
