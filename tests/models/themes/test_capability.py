import numpy as np
import pytest

from crowdvoice.core.parquet import to_frame
from crowdvoice.core.titles import is_written
from crowdvoice.models.catalogue import CAPABILITIES
from crowdvoice.models.persistence import load_model, save_model
from crowdvoice.models.themes.baselines.discovery import Grouping
from crowdvoice.models.themes.baselines.theme import Theme, label_terms
from crowdvoice.models.themes.settings import ThemeSettings
from tests.support import fit, prepared

THEMES = CAPABILITIES["themes"]
pytestmark = pytest.mark.xdist_group("models")


def mentions(texts, encoder="word2vec", options=None, **columns):
    rows = prepared({"text": texts, "language": columns.pop("language", "en"), **columns})
    model, request = fit(THEMES, "subjects", rows, encoder=encoder, options=options)
    output = to_frame(model.predict(rows, request))
    assert THEMES.find_faults(rows, output, request.options) == []
    found = rows[["review_id", "title", "text"]].merge(output)
    return [
        (m.theme, m.sentiment, getattr(m, m.field)[m.start : m.end]) for m in found.itertuples()
    ]


@pytest.mark.parametrize("rating", [1, 5])
def test_each_mention_has_its_own_span_and_sentiment_whatever_the_stars(rating):
    assert mentions(["🙂 Great screen, awful battery. See you!"], rating=rating, rating_max=5) == [
        ("screen", "positive", "🙂 Great screen"),
        ("battery life", "negative", "awful battery."),
    ]


def test_chinese():
    assert mentions(["屏幕很清晰，但是电池太差了。"], language="zh") == [
        ("屏幕", "positive", "屏幕很清晰"),
        ("电池", "negative", "但是电池太差了。"),
    ]


def test_chinese_products_and_places_are_no_themes():
    texts = [
        f"第{n}次买的苹果。苹果很甜。上海很热。果肉很脆。这家酒店不远。大酒店很贵。"
        for n in range(8)
    ]
    found = {theme for theme, _, _ in mentions(texts, language="zh", options={"min_confidence": 0})}
    assert "果肉" in found
    assert found.isdisjoint({"苹果", "上海", "大酒店"})


@pytest.mark.parametrize(
    ("title", "expected"),
    [("Awful battery", True), ("Five Stars", False), ("Bought it", False), ("It was a...", False)],
)
def test_only_a_title_that_a_person_wrote_counts(title, expected):
    text = "Bought it in May."
    assert is_written(title, text) == expected
    assert mentions([text], title=title) == [("battery life", "negative", title)] * expected


def test_a_clause_about_another_product_does_not_count():
    texts = [
        "I miss my Paperwhite. My Paperwhite had a great battery, and its screen was lovely.",
        "The battery on my Paperwhite was great, but this battery is awful.",
        "The screen is better than my Paperwhite.",
        "My old one had an awful screen.",
    ]
    assert mentions(texts, item_name="Kindle Oasis") == [
        ("battery life", "negative", "but this battery is awful."),
        ("screen", "positive", texts[2]),
    ]
    assert len(mentions(texts[:1], item_name="Kindle Paperwhite")) == 2


def test_a_judged_noun_is_found_and_moods_products_and_chatter_are_not():
    texts = [
        f"This kettle is great. The spout is awful. My husband is happy. The Acmeco is fine, {n}."
        for n in range(6)
    ]
    assert {theme for theme, *_ in mentions(texts, item_name="Acmeco")} == {"spout"}


def test_ids_survive_new_data_and_a_new_domain_gets_the_built_in_subjects():
    texts = [f"The spout is awful. The battery is fine, {n}." for n in range(30)]
    more = [f"The hinge is great, {n}." for n in range(40)]
    old, grown = prepared({"text": texts}), prepared({"text": texts + more})
    (before, request), (after, _) = (fit(THEMES, "subjects", rows) for rows in (old, grown))
    assert before.predict(old, request)["theme_id"] == after.predict(old, request)["theme_id"]
    elsewhere = to_frame(before.predict(old.assign(domain="toys"), request))
    assert set(elsewhere["theme_id"]) == {"toys/battery-life"}


def test_a_near_twin_joins_and_a_term_is_loyal_to_its_old_theme():
    def grouped(centre, previous):
        grouping = Grouping({"plane": np.array([1.0, 0])}, previous)
        grouping.add_noun("aircraft", centre)
        return grouping.theme_of["aircraft"]

    assert grouped([0.8, 0.6], {}) == "plane"
    assert grouped([0.5, 0.87], {}) == "aircraft"
    assert grouped([0.5, 0.87], {"aircraft": "plane"}) == "plane"
    assert grouped([0.8, 0.6], {"aircraft": "aircraft"}) == "aircraft"


def test_a_user_names_merges_hides_and_seeds(caplog):
    text = "The charger is awful. The price is great. The screen is great. Guide dogs are welcome."
    options = {
        "names": {"default/battery-life": "power"},
        "merge": {"battery life": ["charging"]},
        "hide": ["screen", "sceen"],
        "seeds": {"pets": ["guide dog"]},
    }
    found = mentions([text, "The battery is fine."], options=options)
    assert [theme for theme, *_ in found] == ["power", "price", "pets", "power"]
    assert "not found: sceen" in caplog.text


def test_a_seed_with_the_id_of_a_found_theme_joins_it():
    options = {"seeds": {"battery-life": ["charger"]}}
    found = mentions(["The battery is awful. The charger is awful."], options=options)
    assert [theme for theme, *_ in found] == ["battery life"] * 2


def test_merges_in_a_circle_make_one_theme_and_the_count_holds():
    themes = [Theme(key=name, name=name, terms=[name], reviews=1) for name in "abcd"]
    labels = label_terms("d", themes, ThemeSettings(merge={"a": ["b"], "b": ["a"]}, count=2))
    assert [label and label.name for label in labels.values()] == ["a", "a", "c", None]


def test_a_saved_model_predicts_the_same_and_doubtful_mentions_are_dropped(tiny_bert, tmp_path):
    texts = [f"The battery was {word}. The screen was awful." for word in ("great", "useless")]
    rows = prepared({"text": texts})
    model, request = fit(
        THEMES, "subjects", rows, encoder=str(tiny_bert), options={"min_confidence": 0}
    )
    save_model(model, tmp_path)
    assert load_model(tmp_path).predict(rows, request) == model.predict(rows, request)
    assert len(model.predict(rows, request)) == 4
    strict = mentions([*texts, "Battery."], str(tiny_bert), {"min_confidence": 1})
    assert [span for *_, span in strict] == ["Battery."]
