import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from crowdvoice.core.sentences import analyse_all
from crowdvoice.tasks.storage.packing import pack, packed_schema, unpack
from tests.core.test_sentences import TEXTS


@given(st.lists(TEXTS | st.text(max_size=20), max_size=6), st.integers(0, 6))
def test_any_rows_of_packed_sentences_come_back_as_they_were(texts, first):
    sentences = analyse_all(texts, ["en"] * len(texts))
    table = pa.table({"text": pa.array(texts, pa.string()), "sentences": sentences})
    assert pack(table).schema == packed_schema(table.schema)
    assert unpack(pack(table)[first:]).equals(table[first:])
    both = pa.concat_tables([table[first:], table])
    assert unpack(pack(both)).equals(both)
