"""The phrases of many reviews at once, against a plain statement of the rules."""

import random

import numpy as np
import pandas as pd

from crowdvoice.core.text import analyse
from crowdvoice.models.nlp.lines import MAX_SENTENCES, MAX_TOKENS, Lines, batches_of
from crowdvoice.models.nlp.phrases import whole_spans
from tests.models.nlp.plain_phrases import lines_of, whole_phrases

PIECES = """Good awful lamp lamp works works very well not don't it It's is a the this I has with
    for and but so also if or overall 4.5 A- - -- , , ( & İ <br>
    很好 质量 不 但是 觉得 ，""".split()  # noqa: SIM905


def frame_of(*texts):
    return pd.DataFrame({"text": texts, "sentences": [analyse(text, "en") for text in texts]})


def scrambled(seed):
    draw = random.Random(seed)
    pieces = PIECES if seed % 3 == 0 else PIECES[:-8]
    sentences = [
        " ".join(draw.choices(pieces, k=draw.choice([1, 4, 9, 20, MAX_TOKENS + 5])))
        for _ in range(MAX_SENTENCES + 3 if seed % 20 == 0 else 2)
    ]
    return "Fine. " + "!\n\n".join(sentences)


def test_a_batch_has_the_phrases_that_each_line_has_alone():
    rows = frame_of(*map(scrambled, range(150)))
    is_kept = np.arange(len(rows)) % 7 != 1
    expected = [
        (review, line.quote(first, end), opening, closing)
        for review, own in enumerate(lines_of(rows[is_kept]))
        for line in own
        for first, end, opening, closing in whole_phrases(line)
    ]
    spans = whole_spans(lines := Lines.of(rows).only(is_kept))
    offsets = zip(lines.starts[spans.first], lines.ends[spans.end - 1], strict=True)
    texts = [lines.text[start:end] for start, end in offsets]
    found = zip(lines.tokens.review[spans.first], texts, spans.opening, spans.closing, strict=True)
    assert list(found) == expected
    assert len({each[2:] for each in expected}) == 9


def test_a_batch_is_bounded_in_reviews_and_in_characters(monkeypatch):
    monkeypatch.setattr("crowdvoice.models.nlp.lines.REVIEWS_AT_ONCE", 3)
    monkeypatch.setattr("crowdvoice.models.nlp.lines.CHARACTERS_AT_ONCE", 10)
    rows = pd.DataFrame({"text": ["x" * size for size in (1, 1, 1, 1, 50, 50, 6, 6, 1)]})
    assert [list(each.index) for each in batches_of(rows)] == [[0, 1, 2], [3, 4], [5], [6, 7], [8]]
    assert len(list(batches_of(pd.DataFrame({"text": ["a,b", "好 好", "a"]})))) == 3
