"""A review's first words, and the features and targets of the phrase scorer."""

import numpy as np
import pandas as pd
import pytest

from crowdvoice.core.text import analyse
from crowdvoice.models.headline.guard import first_words
from crowdvoice.models.headline.phrase.features import FeatureTables
from crowdvoice.models.headline.phrase.scorer import built_in_scorer
from crowdvoice.models.headline.phrase.shortlist import promising_lines
from crowdvoice.models.nlp.lines import Lines
from crowdvoice.models.nlp.rouge import rouge


def frame_of(*texts):
    return pd.DataFrame({"text": texts, "sentences": [analyse(text, "en") for text in texts]})


def test_first_words_leave_none_hanging_unless_the_writer_did():
    rows = frame_of("(Lamp is in the box.) Yes.", "Lamp is in the", "The the the the the", "?!?!?")
    assert first_words(Lines.of(rows), 4) == ["Lamp", "Lamp is in the", "The", "?!?!"]


def test_the_features_are_those_that_the_built_in_weights_were_fitted_on():
    lines = Lines.of(frame_of("Great.", "Sadly, my Kindle isn't good. It is a slow, slow reader"))
    tables = FeatureTables.of(lines, np.array([True, False]))
    quotes = lines.quotes(tables.spans.first, tables.spans.end)
    scores = dict(zip(quotes, built_in_scorer("en").scores(tables), strict=True))
    expected = {"My Kindle isn't good": 0.17972, "A slow, slow reader": 0.11528, "Slow": 0.10625}
    assert {each: scores[each] for each in expected} == pytest.approx(expected, abs=1e-5)


def test_training_aims_at_rouge():
    lines = Lines.of(frame_of("Good, good lamps, well-made.", "质量很好，好看。", "Good lamp"))
    titles, tables = ["Good lamp made good", "好质", "!"], FeatureTables.of(lines, np.ones(3, bool))
    quotes = lines.quotes(tables.spans.first, tables.spans.end)
    pairs = zip(quotes, tables.phrases["review"], strict=True)
    expected = [rouge(quote, [titles[review]])["rouge1"] / 100 for quote, review in pairs]
    assert tables.overlaps_with(titles) == pytest.approx(expected)
    assert tables.shares_in(titles).tolist() == [1, 1, 0.5, 0.5, 0, 1, 0.5, 0, 0]


def test_a_line_is_promising_if_it_gives_the_verdict_or_has_no_rival():
    text = "It came on a Monday. Great lamp. It came on a Monday. Terrible lamp."
    lines = Lines.of(frame_of(text, text, "It came on a Monday."))
    found = promising_lines(built_in_scorer("en").rates, lines, np.array([True, False, True]))
    assert found.tolist()[:4] == [False, True, False, False]
    assert found.tolist()[-2:] == [True, True]


def test_a_phrase_is_placed_in_its_review_whatever_markup_came_before_its_line():
    texts = "Fine &amp; cheap.<br> It’s a good lamp", "  Good lamp"
    lines = Lines.of(frame_of(*texts))
    ends = lines.tokens.sentence_edges[-2:]
    places = zip(texts, *lines.in_reviews(ends - 2, ends), strict=True)
    assert [text[start:end] for text, start, end in places] == ["good lamp", "Good lamp"]
