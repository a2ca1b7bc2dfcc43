"""Saved web pages. Their parser is passed in, as the readers know no site."""

from collections.abc import Callable

import pyarrow as pa
import pyarrow.compute as pc

from crowdvoice.core.errors import UserError
from crowdvoice.readers import limits
from crowdvoice.readers.options import ReadOptions
from crowdvoice.readers.reading import Reading, flag_columns
from crowdvoice.readers.sources import Source


def read_page(
    source: Source, options: ReadOptions, parse: Callable[[str, str], pa.Table]
) -> Reading:
    with source.text(options.encoding) as stream:
        html = stream.read(limits.MAX_PAGE_CHARACTERS + 1)
    if len(html) > limits.MAX_PAGE_CHARACTERS:
        raise UserError(
            f"{source.name} is over the limit of {limits.MAX_PAGE_CHARACTERS:,} characters for a "
            'page. Save it as "HTML only".'
        )
    drafts = parse(html, source.name)
    columns = {name: drafts[name] for name in drafts.column_names}
    columns["text"] = pc.fill_null(columns["text"], "")
    batch = pa.table(columns | flag_columns(options, len(drafts)))
    return Reading(source.name, source.file.stem, [batch] if len(batch) else [], "saved page")
