from datetime import UTC, date, datetime

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdvoice.readers.columns.dates import find_date, parse_date
from crowdvoice.readers.columns.parsing import parse_dates

DATELINES = {
    "Reviewed in Mexico on {month} {day}, {year}": (
        "January February March April May June July August September October November December"
    ),
    "Reviewed in India 🇮🇳 on {day} {month} {year}": (
        "January February March April May June July August September October November December"
    ),
    "Rezension aus dem Vereinigten Königreich vom {day}. {month} {year}": (
        "Januar Februar März April Mai Juni Juli August September Oktober November Dezember"
    ),
    "Avis laissé au Royaume-Uni le {day}\xa0{month} {year}": (
        "janvier février mars avril mai juin juillet août septembre octobre novembre décembre"
    ),
    "Revisado en España el {day} de {month} de {year}": (
        "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre"
    ),
    "Recensito in Italia il {day} {month} {year}": (
        "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre "
        "dicembre"
    ),
    "Avaliado no Brasil em {day} de {month} de {year}": (
        "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro"
    ),
    "Beoordeeld in Nederland op {day} {month} {year}": (
        "januari februari maart april mei juni juli augustus september oktober november december"
    ),
    "Recenserad i Sverige den {day} {month} {year}": (
        "januari februari mars april maj juni juli augusti september oktober november december"
    ),
    "Opinia napisana w Polsce dnia {day} {month} {year}": (
        "stycznia lutego marca kwietnia maja czerwca lipca sierpnia września października "
        "listopada grudnia"
    ),
    "Türkiye’de {day} {month} {year} tarihinde değerlendirildi": (
        "Ocak Şubat Mart Nisan Mayıs Haziran Temmuz Ağustos Eylül Ekim Kasım Aralık"
    ),
    "تمت المراجعة في مصر في {day} {month} {year}": (
        "يناير فبراير مارس أبريل مايو يونيو يوليو أغسطس سبتمبر أكتوبر نوفمبر ديسمبر"
    ),
    "भारत में {day} {month} {year} को समीक्षा की गई": (
        "जनवरी फ़रवरी मार्च अप्रैल मई जून जुलाई अगस्त सितंबर अक्तूबर नवंबर दिसंबर"
    ),
    "Avaliado em {day}º de {month} de {year}": "janeiro",
    "{year}년 {month}월 {day}일에 검토됨": "1 2 3 4 5 6 7 8 9 10 11 12",
    "{year}年{month}月{day}日に日本でレビュー済み": "1 2 3 4 5 6 7 8 9 10 11 12",
}


@pytest.mark.parametrize(
    ("cell", "moment"),
    [
        ("Reviewed in Canada on May 3, 2023", "2023-05-03"),
        ("Rezension aus Deutschland vom 3. Mai 2023", "2023-05-03"),
        ("3rd May 2023", "2023-05-03"),
        ("2023年5月3日 下午2:30", "2023-05-03 14:30"),
        ("05 3, 2023", "2023-05-03"),
        ("5/3/23 12:05 AM", "2023-05-03 00:05"),
        ("2023-05-03T10:00:00+02:00", "2023-05-03 08:00"),
        ("1683072000", "2023-05-03"),
        ("1683072000000", "2023-05-03"),
        ("45049", "2023-05-03"),
        ("20230503", "2023-05-03"),
    ],
)
def test_dates(cell, moment):
    assert parse_date(cell, day_first=False) == datetime.fromisoformat(moment).replace(tzinfo=UTC)


@pytest.mark.parametrize("cell", ["2023-02-30", "yesterday", "2023", "nan", "9" * 400])
def test_what_is_no_date_gives_none(cell):
    assert parse_date(cell, day_first=False) is None


@given(
    st.dates(date(1990, 1, 1), date(2060, 1, 1)),
    st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%d.%m.%y", "on %B %d, %Y", "%d-%b-%y", "%Y%m%d"]),
)
def test_a_day_survives_any_spelling(day, form):
    assert parse_date(day.strftime(form), day_first=True).date() == day


@given(st.datetimes(datetime(1990, 1, 1), datetime(2060, 1, 1), timezones=st.just(UTC)))
def test_a_moment_does_not_depend_on_the_rest_of_its_column(moment):
    for cell in (moment.isoformat(), f"{moment:%F %T}", str(int(moment.timestamp() * 1000))):
        alone = parse_dates(pa.chunked_array([[cell]]), None)
        assert alone[0] == parse_dates(pa.chunked_array([[cell, "May 3, 2023"]]), None)[0]


@pytest.mark.parametrize(("line", "months"), DATELINES.items())
def test_every_month_in_every_storefront_language(line, months):
    for number, month in enumerate(months.split(), 1):
        found = find_date(line.format(day=13 - number, month=month, year=2021))
        assert found == datetime(2021, number, 13 - number, tzinfo=UTC)


@pytest.mark.parametrize(
    "line",
    ["", "Reviewed on 31 February 2021", "2021年13月1日", "5 Foo 2021", "01/02/2021", "May 2021"],
)
def test_no_date_is_made_up(line):
    assert find_date(line) is None
