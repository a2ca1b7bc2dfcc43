"""Reads a public data set for a benchmark."""

import pandas as pd

from crowdvoice.core.files import to_frame
from crowdvoice.core.workspace import PathLike
from crowdvoice.datasets.catalog import download
from crowdvoice.datasets.recipes import read_data_set
from crowdvoice.readers.tables import read_table


def read_reviews(name: str, mirror: PathLike | None, files_from: str = "") -> pd.DataFrame:
    readings = read_data_set(name, download(name, mirror))
    return to_frame(read_table(each for each in readings if each.stem.startswith(files_from)))
