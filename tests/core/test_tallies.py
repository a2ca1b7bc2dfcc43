import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from crowdvoice.core.tallies import add_up

ROWS = st.lists(st.tuples(st.sampled_from(["b", "a", "c", None]), st.integers(0, 9)), max_size=5)


def tally(rows):
    frame = pd.DataFrame(rows, columns=["name", "total"]).astype({"name": str, "total": int})
    both = frame.assign(least=frame["total"])
    return both.groupby("name", as_index=False, dropna=False).agg({"total": "sum", "least": "min"})


@given(st.lists(ROWS, min_size=1, max_size=3))
@settings(max_examples=25)
def test_tallies_add_up_to_that_of_all_rows(batches):
    whole = tally([row for rows in batches for row in rows])
    pd.testing.assert_frame_equal(add_up(map(tally, batches), ["name"], {"least": "min"}), whole)
