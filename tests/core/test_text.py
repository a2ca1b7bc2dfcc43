import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdvoice.core.language import detect_language, languages_of
from crowdvoice.core.text import (
    NOUN,
    analyse,
    count_words,
    normalise,
    sentence_spans,
    tagged_tokens,
    tokens_in,
)

PIECES = [
    "Good",
    "bad",
    " ",
    ".",
    "!",
    "\n",
    "\r\n",
    "很好",
    "。",
    "”",
    "😀",
    "<br />",
    "é",
    "\u3000",
]
texts = st.lists(st.sampled_from(PIECES), max_size=30).map("".join) | st.text(max_size=60)


def sentences(text, language="en"):
    return [text[start:end] for start, end in sentence_spans(text, language)]


@given(texts, st.sampled_from(["en", "zh", "fr", "und"]))
def test_spans_are_ordered_trimmed_and_lose_no_letter(text, language):
    spans = list(sentence_spans(text, language))
    edges = [edge for span in spans for edge in span]
    assert edges == sorted(edges)
    assert all(text[start] != " " and text[end - 1] != " " for start, end in spans)
    kept = "".join(text[start:end] for start, end in spans).replace("<br />", "")
    assert [c for c in kept if c.isalpha()] == [
        c for c in text.replace("<br />", "") if c.isalpha()
    ]


@given(texts)
def test_every_sentence_has_a_tag_for_each_token(text):
    assert all(len(tokens_in(s)) == len(s["tag_numbers"]) > 0 for s in analyse(text, "en"))


def test_offsets_count_code_points_after_an_emoji():
    assert sentences("Fun 😀😀 to use. It broke.") == ["Fun 😀😀 to use.", "It broke."]


def test_a_line_break_ends_a_sentence_unless_the_line_was_only_wrapped():
    assert sentences("Pros: light<br />Cons: the lid\nrattles\nAvoid") == [
        "Pros: light",
        "Cons: the lid\nrattles",
        "Avoid",
    ]


def test_chinese_is_split_into_sentences_and_words():
    first, second = analyse("屏幕很清楚。电池不耐用！", "zh")
    assert next(tagged_tokens(first)) == ("屏幕", NOUN)
    assert second["start"] == 6
    assert count_words("屏幕很清楚。") == 3


@pytest.mark.parametrize(
    ("text", "words"), [("очень долго ждали", 3), ("とてもおいしいです", 3), ("อร่อยมาก 5 stars", 4)]
)
def test_words_are_counted_in_scripts_with_and_without_spaces(text, words):
    assert count_words(text) == words


def test_copies_normalise_alike_and_different_emoji_do_not():
    assert normalise("  LOVE   it!!<br>") == normalise("Love it.")
    assert normalise("👍") != normalise("👎")


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("ok", "en"),
        ("The seat would not recline and nobody came to help.", "en"),
        ("iPhone 的电池很好", "zh"),
        ("Le vol était en retard et personne ne nous a rien expliqué.", "fr"),
        ("とても良い商品でした", "ja"),
        ("10/10 👍", "und"),
    ],
)
def test_language(text, language):
    assert detect_language(text) == language


def test_only_the_texts_with_no_given_language_are_detected():
    english, french = "It is the best of the lamps", "Le vol était en retard et personne ne sait."
    texts, given = [french, english, "", french, english], ["en-GB", None, None, "US", "zh_CN"]
    assert languages_of(texts, given) == ["en", "en", "und", "fr", "zh"]
