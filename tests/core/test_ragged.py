import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from crowdvoice.core.ragged import first_holding

SMALL = st.integers(-128, 127)


@given(st.lists(st.tuples(st.tuples(*[st.booleans()] * 4), SMALL), min_size=1), SMALL)
def test_the_first_choice_that_holds_is_the_one_that_numpy_selects(cases, otherwise):
    conditions, choices = [np.array(holds) for holds, _ in cases], [x for _, x in cases]
    found = first_holding(conditions, choices, otherwise)
    assert found.tolist() == np.select(conditions, choices, otherwise).tolist()
