"""Tells the groups of complaints that name no problem: they say what the writer felt or did next.

Each of their opinions may seem concrete, so the group is judged whole, by its centre.
"""

from collections.abc import Sequence

import pandas as pd

from crowdvoice.models.state import Array
from crowdvoice.models.themes.points.grouping import Centres
from crowdvoice.models.themes.points.naming import Encode

LEAST_COSINE = 0.8
HOLLOW = (
    # What the writer did about it.
    "I returned it",
    "I am sending it back for a refund",
    "I will have to return this",
    "I wish I had returned it in time",
    "I had to buy a replacement",
    "I am replacing it with another brand",
    "I exchanged it for another one",
    "I am switching to a competitor",
    "I threw it away",
    "I tried everything and nothing helped",
    "There is no way to fix it",
    # What the writer felt or wished.
    "It is very annoying",
    "Very frustrating",
    "I hope they improve it",
    "Please fix this",
    "It would be nice",
    "I was hoping for something better",
    # A verdict on the whole.
    "There are many problems",
    "The quality is bad",
    "It is badly designed",
    "The software is bad",
)
# True problems that lie near those. A group that is nearer to one of these stays a point.
LOOKALIKES = (
    "They still have not refunded my money",
    "They will not give me my money back",
    "They refused to take it back",
    "They charged me a fee for the return",
    "The replacement failed too",
    "Support did not solve my problem",
    "It is hard to use",
    "It is too complicated",
    "It is confusing",
    "The picture quality is bad",
    "The screen is poor",
    "The sound quality is bad",
    "The food is bad",
    "It is flimsy",
    "The material is too thin",
    "It is full of bugs",
    "The new design is ugly",
)
# The same for each noun that says what an item is.
HOLLOW_OF_AN_ITEM, LOOKALIKE_OF_AN_ITEM = "The {} is bad", "The {} does not work"


def are_hollow(centres: Centres, encode: Encode, nouns: Sequence[str] = ()) -> Array:
    lookalikes = [*LOOKALIKES, *map(LOOKALIKE_OF_AN_ITEM.format, nouns)]
    hollow = [x for x in (*HOLLOW, *map(HOLLOW_OF_AN_ITEM.format, nouns)) if x not in lookalikes]
    cosines = centres.vectors @ encode(pd.Series([*hollow, *lookalikes])).point.T
    is_near = (cosines.argmax(axis=1) < len(hollow)) & (cosines.max(axis=1) >= LEAST_COSINE)
    found: Array = is_near & ~centres.is_praise
    return found
