"""Turns the opinions of some reviews into mentions of points and themes."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import cast

import numpy as np
import pandas as pd

from crowdvoice.core.ragged import edges_of
from crowdvoice.models.nlp.subjects import term_of, terms_in
from crowdvoice.models.state import Array
from crowdvoice.models.themes.capability import Themes
from crowdvoice.models.themes.meanings.encoder import OpinionEncoder
from crowdvoice.models.themes.meanings.vectors import Meanings
from crowdvoice.models.themes.points.corrections import Layout
from crowdvoice.models.themes.points.naming import quotability
from crowdvoice.models.themes.points.opinions import opinions_of
from crowdvoice.models.themes.points.placing import place
from crowdvoice.models.themes.settings import ThemeSettings
from crowdvoice.models.training.context import Request

DECIMALS = 3
# So many opinions' meanings stay in the processor's cache.
OPINIONS_AT_ONCE = 500


def mentions_of(
    reviews: pd.DataFrame, layouts: Mapping[str, Layout], encoder: OpinionEncoder, request: Request
) -> pd.DataFrame:
    """`layouts` are by domain."""
    options = cast(ThemeSettings, request.options)
    opinions = opinions_of(reviews, request, options.min_confidence)
    places, distinct = pd.factorize(opinions["text"])
    encodings = encoder.encode(distinct.tolist(), request)

    # A label is a row of this table. An opinion has one for its place, and one for each seed.
    table = pd.concat([each.labels for each in layouts.values()], ignore_index=True)
    firsts = dict(zip(layouts, edges_of([len(x.labels) for x in layouts.values()]), strict=False))
    labels = np.empty((len(opinions), 1 + len(options.seeds)), int)
    cosines, sureness = np.empty(len(opinions)), opinions["confidence"].to_numpy(float, copy=True)
    for domain, side, own in _alike(opinions):
        meanings, layout = Meanings.of(encodings[places[own]]), layouts[domain]
        sureness[own] *= meanings.p_concrete
        label, cosines[own] = place(meanings, side, sureness[own], layout)
        labels[own, 0] = np.where(label < 0, -1, firsts[domain] + label)
        labels[own, 1:] = firsts[domain] + layout.seeded
    for at, phrases in enumerate(options.seeds.values(), 1):
        labels[~_hold_any(opinions["text"], phrases), at] = -1

    rows, chosen = _once_a_theme(labels, table)
    kept = opinions.take(rows).reset_index(drop=True)
    polar = (kept["p_positive"] + kept["p_negative"]).clip(lower=1e-9)
    p_positive, is_praise = kept["p_positive"] / polar, kept["is_praise"]
    mentions: pd.DataFrame = kept.assign(
        **table.take(chosen).reset_index(drop=True),
        sentiment=pd.array(["negative", "positive"], "str").take(is_praise.to_numpy(int)),
        p_positive=p_positive.where(is_praise, p_positive.clip(upper=0.499)).round(DECIMALS),
        quotability=quotability(kept["text"], sureness[rows], cosines[rows]).round(2),
    )[Themes.schema.names]
    return mentions


def _alike(opinions: pd.DataFrame) -> Iterator[tuple[str, bool, Array]]:
    """A domain, whether they are praise, and the numbers of some such opinions."""
    groups = opinions.groupby(["domain", "is_praise"]).indices
    for (domain, is_praise), own in cast(dict[tuple[str, bool], Array], groups).items():
        for start in range(0, len(own), OPINIONS_AT_ONCE):
            yield domain, is_praise, own[start : start + OPINIONS_AT_ONCE]


def _once_a_theme(labels: Array, table: pd.DataFrame) -> tuple[Array, Array]:
    """Each mention's opinion and label: an opinion's first of each theme that is not hidden."""
    themes = np.append(pd.factorize(table["theme_id"])[0], -1)[labels]
    rows, columns = np.nonzero(themes >= 0)
    is_first = ~pd.Index(rows * len(table) + themes[rows, columns]).duplicated()
    return rows[is_first], labels[rows, columns][is_first]


def _hold_any(texts: "pd.Series[str]", phrases: Sequence[str]) -> Array:
    """As whole words, in the singular or the plural, however they are spaced or hyphenated."""
    terms, most = set(map(term_of, phrases)), max(map(len, phrases))
    # The singular of "movies" is taken to be "movy", as that of "stories" is "story".
    terms |= {re.sub("ie$", "y", x) for x in terms} | {re.sub("y$", "ie", x) for x in terms}
    # A quick first test. A term has lost what stood between its words, as in "t-shirt".
    openings = "|".join(r"\W*".join(map(re.escape, term[:2])) for term in sorted(terms))
    found = texts.str.lower().str.contains(openings).to_numpy(bool, copy=True)
    found[found] = [not terms.isdisjoint(terms_in(text, most)) for text in texts[found]]
    return found
