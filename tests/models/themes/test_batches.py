"""What can go wrong when the rules see many reviews at once."""

import pandas as pd
import pytest

from crowdvoice.models.themes.baselines.nouns import Nouns
from crowdvoice.models.themes.baselines.products import Products
from crowdvoice.models.themes.baselines.theme import DomainThemes, Theme
from crowdvoice.models.themes.capability import Themes
from crowdvoice.models.themes.settings import ThemeSettings
from crowdvoice.models.training.context import Request
from tests.support import informed, prepared

pytestmark = pytest.mark.xdist_group("models")


def domain_of(*terms, names=()):
    themes = [Theme(key=term, name=term, terms=[term], reviews=1) for term in terms]
    return DomainThemes(themes=themes, products=Products(names=names))


def predict(rows, **domains):
    method = Nouns(None)
    method.domains = domains
    reviews = prepared({"language": "en", **rows})
    found = method.predict(
        reviews, informed(Themes(), reviews, Request(ThemeSettings(min_confidence=0)))
    )
    assert Themes().find_faults(reviews, found, None) == []
    joined = found.merge(reviews[["review_id", "title", "text"]])
    return [(m.theme_id, getattr(m, m.field)[m.start : m.end]) for m in joined.itertuples()]


def test_no_rule_looks_into_the_next_review_or_the_last():
    texts = ["It is the first", "One lid is awful", "It is on", "Lid is great", "Nice lid", "Cap."]
    found = predict({"text": texts}, default=domain_of("lid"))
    assert [span for _, span in found] == [texts[1], texts[3], texts[4]]


def test_each_domain_keeps_its_own_terms_and_rivals():
    texts = ["The lid handle is awful.", "My Acme has a great screen."] * 2
    found = predict(
        {"text": texts, "domain": ["pots", "pots", "pans", "pans"]},
        pots=domain_of("lidhandle", "screen", names=["acme"]),
        pans=domain_of("handle", "screen"),
    )
    assert [theme for theme, _ in found] == ["pots/lidhandle", "pans/handle", "pans/screen"]


def test_batches_lose_nothing_and_keep_the_reading_order(monkeypatch):
    rows = pd.DataFrame(
        {
            "title": ["Bad cap", None, None, "Nice lid"],
            "text": ["<b>Wow</b>… the ＬＩＤ is great", "Hello.", "Der lid ist gut.", "Awful cap."],
            "language": ["en", "en", "de", "en"],
        }
    )
    whole = predict(rows, default=domain_of("lid", "cap"))
    assert [span for _, span in whole] == [
        "Bad cap",
        "the ＬＩＤ is great",
        "Nice lid",
        "Awful cap.",
    ]
    monkeypatch.setattr("crowdvoice.models.training.rows.CHARACTERS_AT_ONCE", 1)
    assert predict(rows, default=domain_of("lid", "cap")) == whole
