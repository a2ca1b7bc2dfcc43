from hypothesis import given
from hypothesis import strategies as st

from crowdvoice.core.sentences import analyse_all
from crowdvoice.core.text import analyse, normalise, normalise_all, segments

BITS = [
    *" \n\t\xa0.,!-'’_é1Σ，。😀İ\u2028\u0301\x1c\u200b",
    "  ",
    "GREAT",
    "don't",
    "质量很好",
    "iPad",
    "<br>",
    "&amp;lt;",
]
TEXTS = st.lists(st.sampled_from(BITS), max_size=14).map("".join)


@given(st.lists(st.tuples(TEXTS, st.sampled_from(["en", "zh"])), max_size=5))
def test_many_texts_at_once_give_what_each_gives_alone(rows):
    found = analyse_all([text for text, _ in rows], [language for _, language in rows])
    assert found.to_pylist() == [analyse(*each) for each in rows]


@given(st.text(st.characters(max_codepoint=127, exclude_characters="<&:")))
def test_plain_text_is_normalised_as_any_other(text):
    assert normalise(f"a {text} z") + " é" == normalise(f"a {text} z é")


@given(st.lists(TEXTS, max_size=5))
def test_many_texts_at_once_are_normalised_as_each_is_alone(texts):
    assert normalise_all(texts) == list(map(normalise, texts))


@given(TEXTS, st.sampled_from(["en", "zh"]))
def test_segments_leave_out_no_character_that_an_offset_counts(text, language):
    assert len("".join(segments(text, language))) == len(text)
