"""What reviews are counted by, and the table of counts."""

import pyarrow as pa

from crowdvoice.core.schema import ITEM_KEY

THEME_KEY = ["theme_id", "theme"]
POINT_KEY = ["point_id", "point", *THEME_KEY]
COUNTS_SCHEMA = pa.schema(
    [
        *((name, pa.string()) for name in ITEM_KEY),
        ("month", pa.date32()),
        *((name, pa.string()) for name in THEME_KEY),
        *((name, pa.int64()) for name in ("reviews", "negative", "positive", "out_of")),
    ]
)
