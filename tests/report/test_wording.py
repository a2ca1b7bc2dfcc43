import re
from importlib.resources import files

import pandas as pd
import pytest
from babel.messages.extract import DEFAULT_KEYWORDS, extract_from_dir
from hypothesis import given
from hypothesis import strategies as st

from crowdvoice.report.names import readable, short_names
from crowdvoice.report.wording import Wording, choose_language

MARKS = r"%\(\w+\)s|%%|%|</?\w+>"


def test_the_catalogue_has_each_text_of_the_pages_with_the_same_placeholders():
    readers = [
        ("**.py", "python"),
        ("**.html", "jinja2.ext:babel_extract"),
        ("**.js", "javascript"),
    ]
    options = {"**.js": {"parse_template_string": True}, "**.html": {"silent": "false"}}
    keywords = DEFAULT_KEYWORDS | {"translatable": None, "phrase": None, "plural": (1, 2)}
    found = extract_from_dir(str(files("crowdvoice.report")), readers, options, keywords)
    used = {text if isinstance(text, str) else text[0] for _, _, text, *_ in found}
    chinese = Wording("zh").for_scripts()
    assert set(chinese) == used
    for text, translation in chinese.items():
        assert translation != text
        assert sorted(re.findall(MARKS, text)) == sorted(re.findall(MARKS, translation))


@pytest.mark.parametrize(
    ("setting", "counts", "expected"),
    [
        ("auto", {"zh": 9, "en": 1}, "zh"),
        ("auto", {"zh": 7, "en": 3}, "en"),
        ("auto", {"de": 9, "zh": 1}, "en"),
        ("zh", {"en": 9}, "zh"),
    ],
)
def test_the_wording_suits_the_reviews_unless_it_is_set(setting, counts, expected):
    assert choose_language(setting, pd.Series(counts)) == expected


def test_a_span_of_whole_months_is_told_in_months():
    first, middle, last = pd.to_datetime(["2024-01-01", "2024-03-10", "2024-03-31"])
    assert Wording().span(first, last, by_day=True) == "Jan – Mar 2024"
    assert Wording().span(middle, last, by_day=True) == "10 – 31 Mar 2024"
    assert Wording("zh").span(middle, last) == "2024年3月"


@given(
    st.lists(
        st.lists(st.sampled_from(["Big box of things ", "x" * 25, "a", " ", ".", "…"])).map("".join)
    )
)
def test_short_names_stay_apart(names):
    assert len(set(short_names(names).values())) == len(set(names))


def test_names_that_start_alike_keep_the_part_that_differs():
    start = "Acme Cordless Vacuum Cleaner with Wall Mount, "
    shown = short_names([f"{start}Red", f"{start}Blue, Large", "Mop"])
    assert list(shown.values()) == [
        "Acme Cordless Vacuum… Red",
        "Acme Cordless Vacuum… Blue, Large",
        "Mop",
    ]


def test_only_whole_character_references_are_read():
    assert (
        readable("It&#39;s &amp;quot;R&D&copy &nope; <b>&lt;<BR/>")
        == "It's \"R&D&copy &nope; <b><\n"
    )
