"""How much a file may hold. Each limit is far above real use. See docs/reference/files.md."""

MAX_FIELD_CHARACTERS = 1_000_000
MAX_LINE_CHARACTERS = 16_000_000
MAX_COLUMNS = 1_000
MAX_DEPTH = 100
MAX_REJECTED_ROWS = 100_000
# Reviews pack about 4 to 1. Small files may pack better, and do no harm.
MAX_EXPANSION = 200
FREE_EXPANSION_BYTES = 100_000_000
# Workbooks, saved pages and a JSON object that wraps the reviews do not stream.
MAX_OBJECT_CHARACTERS = 128_000_000
MAX_WORKBOOK_BYTES = 2_000_000_000
MAX_SHEET_CELLS = 50_000_000
MAX_PAGE_CHARACTERS = 50_000_000

BATCH_ROWS = 20_000
BATCH_BYTES = 8_000_000
