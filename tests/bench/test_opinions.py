import numpy as np
import pandas as pd
import pytest

from crowdvoice.bench.opinions import own_sets, public_sets
from crowdvoice.bench.opinions.examples import Example, Mark, Marking, answers_for, pieces_of
from crowdvoice.bench.opinions.measures import figures
from crowdvoice.bench.opinions.own_sets import parse_marked
from crowdvoice.models.opinions.scores import NEGATIVE, NONE, POSITIVE


def test_marks_become_offsets():
    example = parse_marked("[p|Fine] ¶ So. [nr|Add a {lid}]!")
    assert (example.title, example.text) == ("Fine", "So. Add a lid!")
    assert example.marks == [Mark(0, 4, POSITIVE, field=0), Mark(4, 13, NEGATIVE, (10, 13), True)]


def test_no_written_example_has_a_stray_mark():
    assert not [x for x in own_sets.written() if set(x.title + x.text) & set("[]{}|¶")]


@pytest.mark.parametrize(
    ("marking", "beside", "elsewhere"),
    [
        (Marking.CLAUSES, [NONE], [NONE]),
        (Marking.WORDS, [NEGATIVE, NONE], [NONE]),
        (Marking.TARGETS, [0, 1, 2, 3], [0, 1, 2, 3]),
    ],
)
def test_an_unmarked_piece_teaches_only_what_its_set_knows(marking, beside, elsewhere):
    examples = [Example("Leaks, you see. Mine is red.", [Mark(0, 5, NEGATIVE)], marking)]
    kinds = answers_for(examples, pieces_of(examples)).kinds
    assert [np.flatnonzero(each).tolist() for each in kinds] == [[NEGATIVE], beside, elsewhere]


def test_a_complaint_is_found_by_any_span_that_overlaps_its_sentence():
    examples = [parse_marked("It [n|leaks]. It is red. [n|Loud]. [p|Cheap].")]
    spans = [(0, 2, "negative"), (10, 12, "negative"), (27, 32, "positive")]
    found = pd.DataFrame(spans, columns=["start", "end", "sentiment"]).assign(
        review_id="0", field="text"
    )
    assert figures(examples, found) == {
        "complaints": 50,
        "praise": 100,
        "exact spans": pytest.approx(100 / 3),
    }


@pytest.mark.slow
def test_every_mark_of_the_real_sets_covers_some_words(shared):
    mirror = shared / "data"
    for examples in (
        public_sets.dmaste("home", "dev", mirror),
        public_sets.diaasq("valid", mirror),
        public_sets.mams(mirror),
        public_sets.hu_liu(mirror),
        public_sets.semeval("dutch", mirror),
    ):
        said = [each.text[mark.start : mark.end] for each in examples for mark in each.marks]
        assert len(said) > 300
        assert all(map(str.strip, said))
