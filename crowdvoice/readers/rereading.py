"""The cells by which a store knows a row again that a poorer reading of its file put there.

They go along with a draft, under their columns' names after a prefix, and are never stored.
"""

from collections.abc import Mapping, Sequence

import pyarrow as pa

from crowdvoice.readers.columns.headers import FIELD_NAMES, candidates, key

# A poorer reading may have taken such a column for the text, or the title, or left it in `extra`.
AS_TEXT, AS_TITLE, AS_EXTRA = "as text: ", "as title: ", "as extra: "
PREFIXES = (AS_TEXT, AS_TITLE, AS_EXTRA)


def former_cells(
    cells: Mapping[str, pa.Array], columns: Mapping[str, str], texts: Sequence[str]
) -> dict[str, pa.Array]:
    """Empty if each field has a column of its usual name, as any reading would give it."""
    unusual = [
        x for name, x in columns.items() if key(x) not in FIELD_NAMES[name] and name != "text"
    ]
    named = [column for column in candidates("text", cells) if [column] != texts]
    if not unusual and len(texts) == 1 and key(texts[0]) in FIELD_NAMES["text"]:
        return {}
    kinds = {
        AS_TEXT: [*named, *(texts if len(texts) > 1 else ())],
        AS_TITLE: [x for x in candidates("title", cells) if x != columns.get("title")],
        AS_EXTRA: [*unusual, *texts],
    }
    return {prefix + column: cells[column] for prefix, own in kinds.items() for column in own}
