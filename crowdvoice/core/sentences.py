"""The `sentences` of many texts at once. It gives what `analyse` gives for each, but sooner."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from crowdvoice.core.language import has_han
from crowdvoice.core.text import SENTENCES_TYPE, clean, cut_cleaned, sentence_spans


def analyse_all(texts: Sequence[str], languages: Sequence[str]) -> pa.Array:
    spans = [
        (at, *span)
        for at, (text, language) in enumerate(zip(texts, languages, strict=True))
        for span in sentence_spans(text, language)
    ]
    tokens, tags = _cut_all([clean(texts[at][start:end]) for at, start, end in spans])
    owners, starts, ends = np.array(spans, np.int32).reshape(-1, 3).T
    fields = list(SENTENCES_TYPE.value_type)
    sentences = pa.StructArray.from_arrays([starts, ends, tokens, tags], fields=fields)
    has_tokens = np.asarray(pc.list_value_length(tokens)) > 0
    edges = np.searchsorted(owners[has_tokens], np.arange(len(texts) + 1))
    return pa.ListArray.from_arrays(edges, sentences.filter(has_tokens))


def _cut_all(sentences: list[str]) -> list[pa.Array]:
    """Their tokens, and their tags. Each distinct stretch between two spaces is cut only once."""
    # A Chinese sentence is tagged whole, so its spaces become no-break ones.
    kept = [each.replace(" ", "\xa0") if has_han(each) else each for each in sentences]
    stretches = pc.split_pattern(pa.array(kept, pa.string()), " ")
    distinct = stretches.flatten().dictionary_encode()
    cuts = list(map(cut_cleaned, distinct.dictionary.to_pylist()))
    columns = (pa.array([cut[at] for cut in cuts], pa.list_(pa.string())) for at in (0, 1))
    return [
        pa.ListArray.from_arrays(each.offsets.take(stretches.offsets), each.values)
        for each in (column.take(distinct.indices) for column in columns)
    ]
