"""The labelled rows, and the source domains that they make."""

import numpy as np
import pandas as pd

from crowdvoice.models.state import Array

# A domain is a source of its own from this many reviews of its rarer label.
MIN_OF_EACH_LABEL = 20
MAX_SOURCES = 10
OTHER_SOURCES = "other domains"


def labels_of(labelled: pd.DataFrame) -> Array:
    return labelled["label"].to_numpy(dtype=int)


def rarer_count(labels: Array) -> int:
    return int(min(labels.sum(), len(labels) - labels.sum()))


def with_handfuls_pooled(labelled: pd.DataFrame, unlabelled: pd.DataFrame) -> pd.DataFrame:
    """A few labels among many reviews can teach a source, but do not speak for their domain."""
    rarer = labelled.groupby("domain")["label"].transform(lambda x: rarer_count(x.to_numpy(int)))
    domains, others = labelled["domain"], unlabelled["domain"].value_counts()
    is_outnumbered = domains.map(domains.value_counts()) < domains.map(others).fillna(0)
    is_handful = (rarer < MIN_OF_EACH_LABEL) & is_outnumbered
    return labelled.assign(domain=domains.mask(is_handful, OTHER_SOURCES))


def find_sources(labelled: pd.DataFrame) -> dict[str, Array]:
    """Each source's row numbers. Small domains, and those past the limit, make one source."""
    labels = labels_of(labelled)
    domains = {
        str(name): np.asarray(rows) for name, rows in labelled.groupby("domain").indices.items()
    }
    sizes = {name: rarer_count(labels[rows]) for name, rows in domains.items()}
    largest = sorted(domains, key=lambda name: (-sizes[name], name))[: MAX_SOURCES - 1]
    sources = {name: domains[name] for name in sorted(largest) if sizes[name] >= MIN_OF_EACH_LABEL}
    rest = [name for name in domains if name not in sources]
    pooled = np.flatnonzero(labelled["domain"].isin(rest))
    if rarer_count(labels[pooled]):
        sources[rest[0] if len(rest) == 1 else OTHER_SOURCES] = pooled
    return sources
