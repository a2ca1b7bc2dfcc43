from pathlib import Path

import pandas as pd
from sqlalchemy import text

from crowdvoice.readers.databases import connected


def insert(url, rows):
    with connected(url, Path(), may_create=True) as connection:
        rows.to_sql("reviews", connection, if_exists="append", index=False)
        connection.commit()


def ask(url, query):
    with connected(url, Path()) as connection:
        result = connection.execute(text(query))
        found = pd.DataFrame(result) if result.returns_rows else None
        connection.commit()
    return found
