"""Personal columns reach no table, whatever they are called."""

import json

import pandas as pd
import pytest

import crowdvoice

NAMES = ["Pell Ordway", "Ina Brisk", "Tomo de Varr", "Oda K."]
PHONES = ["(202) 555-0147", "202-555-0148", "+44 7700 900123", ""]
BY_NAME = [
    *("Phone Number", "Shipping Address", "ip_address", "IPAddress", "billing_name", "Zip"),
    *("Ship To", "Lieferadresse", "D.O.B.", "Date de naissance", "Имя", "お名前", "National ID"),
    *(
        "date_of_birth",
        "DOB",
        "手机号",
        "收货地址",
        "latitude",
        "geo.lng",
        "Nachname",
        "customer.phoneNo",
    ),
]
BY_VALUE = {
    "Phone": ["5550147", "5550148", "5550149", "5550150"],
    "contact": NAMES,
    "Q1": PHONES,
    "Q2": [f"p{n}@example.com" for n in range(4)],
    "Q3": ["192.0.2.1", "198.51.100.7", "2001:db8::1", "192.0.2.1"],
    "Q4": ["12 High Street, Leeds", "7 Elm Ave", "Lindenstraße 4", "3 rue Neuve"],
    "Q5": ["51.5072, -0.1276"] * 4,
    "Q6": NAMES,
    "Q7": ["王小明", "李建国", "张伟", "刘德胜"],
    "Q8": [13800138000 + n for n in range(4)],
    "Q9": ["POINT(13.4051 52.5201)"] * 4,
    "Q10": [f"https://www.linkedin.com/in/p{n}" for n in range(4)],
    "Q11": ["192.0.2.1, 10.0.0.1"] * 4,
    "Q12": ["maybe", "later", "2025550147", "maybe"],
    "long": ["13.4051", "-0.1276", "2.3522", "13.4051"],
    "ID": [f"p{n}@example.com" for n in range(4)],
    "Source": [f"p{n}@example.com" for n in range(4)],
    "Unnamed: 3": ["Pell", "Ina", "Tomo", "Oda"],
}
HARMLESS = {
    "country": ["United States", "New Zealand", "South Africa", "United Kingdom"],
    "Phone": ["Pixel 8", "iPhone", "Pixel 8", "Galaxy S24"],
    "phone_model": ["Galaxy Note", "Pixel Fold", "Moto Edge", "Xperia Pro"],
    "contact": ["Email", "Chat", "Email", "Phone"],
    "mobile": ["yes", "no", "no", "yes"],
    "app": ["4.2.0.1", "4.2.0.2", "4.3.0.1", "4.3.1.0"],
    "App Version": ["10.2.3.1", "10.2.4.1", "11.0.0.1", "11.0.0.2"],
    "Email opt-in": ["yes", "no", "no", "yes"],
    "order": ["112-4455667-8899001"] * 4,
    "stamp": ["1710410400", "1710410401", "1710410402", "1710410403"],
    "billing_address_country": ["GB", "US", "GB", "DE"],
    "traveller": ["Solo Leisure", "Business", "Solo Leisure", "Couple Leisure"],
    "How could we address it better?": ["faster", "cheaper", "no idea", "sooner"],
}


def extras(frame, **options):
    rows = crowdvoice.read(frame, **options)
    return [json.loads(each) for each in rows["extra"].fillna("{}")]


def with_texts(columns):
    return pd.DataFrame({"text": ["Fine"] * 4, **columns})


@pytest.mark.parametrize(("name", "values"), [*((x, "x") for x in BY_NAME), *BY_VALUE.items()])
def test_a_personal_column_is_withheld_and_named_unless_it_is_kept(workspace, name, values):
    frame = with_texts({name: values})
    assert extras(frame) == [{}] * 4
    assert crowdvoice.import_files(frame, workspace.root)[0].withheld == [name]
    assert extras(frame, keep=name)[0] == {name: str(frame[name][0])}


def test_other_columns_stay_whole():
    assert extras(with_texts(HARMLESS)) == pd.DataFrame(HARMLESS).to_dict("records")


@pytest.mark.parametrize("rows", [3, 9])
def test_a_no_break_space_is_an_empty_cell(rows):
    frame = pd.DataFrame({"text": "Fine", "shade": ["\xa0", *"abcdefgh"[: rows - 1]]})
    assert extras(frame)[:2] == [{}, {"shade": "a"}]


def test_a_column_is_judged_by_its_filled_cells_in_every_batch(small_batches):
    frame = pd.DataFrame({"text": "Fine", "Q2": [None] * 8 + ["p0@example.com"]})
    assert extras(frame) == [{}] * 9


def test_names_are_withheld_from_a_column_that_pandas_numbered():
    assert extras(with_texts({3: ["Pell", "Ina", "Tomo", "Oda"]})) == [{}] * 4


def test_an_extra_that_is_no_json_object_becomes_one():
    table = crowdvoice.read(with_texts({})).assign(extra="see ticket")
    assert extras(table) == [{"extra": "see ticket"}] * 4


def test_a_stray_address_in_another_column_is_masked():
    notes = ["Sent a refund", "Wrote to p0@example.com\ntwice", "Closed", "Closed"]
    assert extras(with_texts({"note": notes}))[1] == {"note": f"Wrote to {'•' * 14}\ntwice"}


SURVEY = """\
Start Date,Email Address,First Name,Your details,,Which plan?,What should we improve?
,,,Name,Phone Number,Response,Open-Ended Response
2024-03-14,p0@example.com,pell,pell ordway,5550147,Basic,The timer.
2024-03-20,p1@example.com,ina,ina brisk,5550148,Plus,The alarm.
2024-03-21,p2@example.com,tomo,tomo varr,5550149,Basic,The lid.
"""


@pytest.mark.parametrize("text", ["Open-Ended Response", "What should we improve?"])
def test_both_rows_of_a_surveys_header_count(save, text):
    stored = crowdvoice.read(save(SURVEY), mapping={"text": text}).to_csv()
    assert [each in stored for each in ("example.com", "pell", "5550147")] == [False] * 3
    assert ("Basic" in stored, "2024-03-20" in stored) == (True, True)


def test_a_table_of_ours_is_screened_too():
    table = crowdvoice.read(with_texts({"Q1": PHONES, "colour": "red"}), keep="Q1")
    assert extras(table) == [{"colour": "red"}] * 4
    assert extras(table, keep="Q1") == [json.loads(each) for each in table["extra"]]


@pytest.mark.parametrize("column", ["ID", "Source", "url"])
def test_an_e_mail_address_is_taken_for_no_field(column):
    rows = crowdvoice.read(with_texts({column: [f"p{n}@example.com" for n in range(4)]}))
    assert "example.com" not in rows.to_csv()


def test_an_id_is_not_taken_if_an_address_is_far_down_its_column():
    ids = [*(f"r{number}" for number in range(998)), "someone@example.org", "r999"]
    rows = crowdvoice.read(
        pd.DataFrame({"review_id": ids, "text": [f"Fine {x}" for x in range(1000)]})
    )
    assert not rows["review_id"].str.contains("@").any()
