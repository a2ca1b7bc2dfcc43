from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdvoice.core.parquet import to_frame
from crowdvoice.models.catalogue import CAPABILITIES
from crowdvoice.models.encoders.word_vectors import unit
from crowdvoice.models.model import fit_model
from crowdvoice.models.nlp.spans import with_texts
from crowdvoice.models.persistence import load_model, save_model
from crowdvoice.models.themes.labels import Entry, corrected
from crowdvoice.models.themes.meanings import encoder
from crowdvoice.models.themes.meanings.vectors import SUBJECT_WIDTH, Meanings
from crowdvoice.models.themes.points import (
    contrary,
    discovery,
    grouping,
    hollow,
    method,
    naming,
    opinions,
    placing,
)
from crowdvoice.models.themes.points.catalogue import Catalogue, Point, Themes
from crowdvoice.models.themes.points.corrections import Layout
from crowdvoice.models.themes.points.mentions import _hold_any
from crowdvoice.models.themes.settings import ThemeSettings
from crowdvoice.models.training.context import Context, Request, StepBudget
from tests.support import POINTS, fit, informed, make_complaints, prepared

THEMES = CAPABILITIES["themes"]
pytestmark = pytest.mark.xdist_group("models")


def mentions(model, rows, **options):
    request = informed(THEMES, rows, Request(ThemeSettings(**options)))
    output = to_frame(model.predict(rows, request))
    assert THEMES.find_faults(rows, output, request.options) == []
    return with_texts(output, rows).assign(made=output["review_id"].str.split().str[0])


def points(model, rows, column="point", **options):
    """For each planted point, the one that most of its reviews are found to make."""
    found = mentions(model, rows, **options).dropna(subset="point_id")
    return found.groupby("made")[column].agg(lambda each: each.mode()[0]).to_dict()


def retrained(model, rows, **more):
    context = Context(
        informed(THEMES, rows, Request(ThemeSettings())), None, 0, StepBudget(20), **more
    )
    return fit_model(THEMES, "points", rows[:0], rows, context, previous=model)


@pytest.fixture(scope="module")
def rows():
    return prepared(make_complaints())


@pytest.fixture(scope="module")
def model(rows):
    return fit(THEMES, "points", rows)[0]


def test_each_problem_is_one_point_named_in_its_own_words_and_verdicts_are_in_none(model, rows):
    found = mentions(model, rows)
    assert found["point_id"].nunique() == 4
    assert (found.groupby("point_id")["made"].nunique() == 1).all()
    assert found.groupby("point_id")["review_id"].nunique().min() >= 15
    assert all(
        name.lower() in " ".join(POINTS[made]).lower() for made, name in points(model, rows).items()
    )
    assert not found["text"].isin(["Terrible", "Great"]).any()
    assert points(model, rows, "sentiment")["easy"] == "positive"
    assert points(model, rows, "theme_id")["price"] == "apps/price"


def test_a_domains_mentions_are_the_same_beside_another_domains(monkeypatch):
    other = make_complaints(["price", "login"], month=6).assign(domain="banks")
    rows = prepared(pd.concat([make_complaints(), other]))
    model, seeds = fit(THEMES, "points", rows)[0], {"price": ["expensive"], "adverts": ["ads"]}
    alone = pd.concat(mentions(model, own, seeds=seeds) for _, own in rows.groupby("domain"))
    monkeypatch.setattr("crowdvoice.models.themes.points.mentions.OPINIONS_AT_ONCE", 7)
    together = mentions(model, rows, seeds=seeds)
    assert {"apps/adverts", "apps/price", "banks/price"} <= set(together["theme_id"])
    assert together.equals(alone.sort_values("review_id", kind="stable", ignore_index=True))


def test_a_small_items_problem_does_not_drown_among_large_items(monkeypatch):
    monkeypatch.setattr(method, "MAX_REVIEWS", 60)
    crowd = [make_complaints(["ads", "easy"], each=100, item=name) for name in "ab"]
    rows = prepared(pd.concat([*crowd, make_complaints(["login"], each=6, item="small")]))
    assert points(fit(THEMES, "points", rows)[0], rows)["login"] in POINTS["login"]


@pytest.mark.parametrize("item", ["crash_reports", "export"])
def test_the_name_of_the_file_changes_no_point(item, monkeypatch):
    """A file with no column of items gives them its name, which may be that of a problem."""
    encode = method.meanings_of

    def less_sure(*given, **named):
        found = encode(*given, **named)
        return replace(found, p_concrete=found.p_concrete.clip(max=0.8))

    monkeypatch.setattr(method, "meanings_of", less_sure)
    rows = prepared(make_complaints(item=item))
    assert points(fit(THEMES, "points", rows)[0], rows).keys() == {"ads", "crash", "price", "easy"}


def test_people_who_write_the_very_same_words_make_a_point():
    rows = prepared(make_complaints(["ads"], each=6).assign(text="Too many ads"))
    assert points(fit(THEMES, "points", rows)[0], rows) == {"ads": "Too many ads"}


@pytest.mark.parametrize("each", [4, 60], ids=["a little", "threefold"])
def test_ids_and_corrections_survive_growth_and_a_new_problem_is_added(model, rows, each):
    more = make_complaints(POINTS, each, month=6)
    grown = prepared(pd.concat([make_complaints(), more.assign(text="Sadly " + more["text"])]))
    later, names = retrained(model, grown), points(model, rows)
    assert points(later, rows, "point_id") == points(model, rows, "point_id")
    renamed = points(later, grown, names={names["ads"]: "Adverts"}, hide=[names["price"]])
    assert (renamed["ads"], "price" in renamed, "login" in renamed) == ("Adverts", False, True)


def test_a_name_goes_with_the_last_review_that_had_its_words_but_settings_may_still_use_it(
    model, rows
):
    name, left = points(model, rows)["ads"], rows.copy()
    left = left[~left["text"].str.contains(name)]
    later = retrained(model, left)
    assert name.lower() not in str(later.method.state().values).lower()
    assert points(later, left, "point_id") == points(model, rows, "point_id")
    assert points(later, left, names={name: "Adverts"})["ads"] == "Adverts"


def test_a_name_stays_while_its_review_does_though_the_sample_lacks_it(model, rows, monkeypatch):
    name, by_domain = points(model, rows)["ads"], method._by_domain
    monkeypatch.setattr(method, "_by_domain", lambda x: by_domain(x[~x["text"].str.contains(name)]))
    assert points(retrained(model, rows), rows)["ads"] == name


def test_catching_up_adds_a_new_problem_to_a_full_domain_and_leaves_the_others(rows, monkeypatch):
    monkeypatch.setattr(grouping, "MOST_POINTS_A_SIDE", 3)
    model, _ = fit(THEMES, "points", rows)
    before, recent = mentions(model, rows), prepared(make_complaints(POINTS, each=8, month=6))
    request = informed(THEMES, recent, Request(ThemeSettings()))
    assert "login" not in points(model, recent)
    assert [model.catch_up(recent, request) for _ in range(2)] == [True, False]
    assert points(model, recent)["login"] in POINTS["login"]
    assert mentions(model, rows).equals(before)


def test_catching_up_in_a_large_domain_adds_only_what_has_risen(monkeypatch, tmp_path):
    monkeypatch.setattr(discovery, "LEAST_BASELINE", 90)
    old = prepared(make_complaints(each=30))
    with monkeypatch.context() as patch:
        patch.setattr(grouping, "MOST_POINTS_A_SIDE", 1)
        save_model(fit(THEMES, "points", old)[0], tmp_path)
    model = load_model(tmp_path)
    assert len(points(model, old)) == 2
    for problems, has_risen in ((["ads", "crash", "price"], False), (["login"], True)):
        recent = prepared(make_complaints(problems, each=20, month=6))
        request = informed(THEMES, recent, Request(ThemeSettings()))
        assert model.catch_up(recent, request) == has_risen


@pytest.mark.parametrize("least_for_a_baseline", [1, 1000])
def test_catching_up_with_reviews_that_make_no_point_changes_nothing(
    rows, least_for_a_baseline, monkeypatch
):
    monkeypatch.setattr(discovery, "LEAST_BASELINE", least_for_a_baseline)
    model, _ = fit(THEMES, "points", rows)
    for text in ("N/A", "Great"):
        recent = prepared({"text": [text], "domain": ["apps"]})
        assert not model.catch_up(recent, informed(THEMES, recent, Request(ThemeSettings())))


def test_a_seed_is_found_though_its_first_word_is_one_letter():
    texts = pd.Series(["The T-shirt shrank", "Two t shirts tore", "The shirt shrank"])
    assert _hold_any(texts, ["t-shirt"]).tolist() == [True, True, False]


@pytest.mark.parametrize("seed", ["movie", "movies"])
def test_a_seed_is_found_in_the_singular_and_the_plural(seed):
    texts = pd.Series(["The movie froze", "Too few movies", "It moves"])
    assert _hold_any(texts, [seed]).tolist() == [True, True, False]


def test_a_user_merges_and_adds_points_and_seeds_a_theme(model, rows, caplog):
    names, ids = points(model, rows), points(model, rows, "point_id")
    merge = {names["ads"]: [ids["price"], names["easy"], "no such point"]}
    merged = points(model, rows, merge=merge)
    assert (merged["price"], merged["easy"]) == (names["ads"], names["easy"])
    assert "not found: no such point" in caplog.text

    mixed = prepared(make_complaints(POINTS, each=4))
    added = points(model, mixed, add=["I can't log in to my account", "The app crashes"])
    assert (added["login"], added["crash"]) == ("I can't log in to my account", "The app crashes")
    seeded = mentions(model, rows, seeds={"music": ["songs"]}).query("theme_id == 'apps/music'")
    assert set(seeded["text"]) == {"An ad after every song"}


def test_a_hollow_group_is_no_point_unless_the_user_names_it(rows, model, monkeypatch):
    monkeypatch.setattr(hollow, "HOLLOW", ("Too many ads",))
    marked, name = fit(THEMES, "points", rows)[0], points(model, rows)["ads"]
    assert points(marked, rows).keys() == points(model, rows).keys() - {"ads"}
    assert mentions(marked, rows)["theme_id"].equals(mentions(model, rows)["theme_id"])
    assert points(marked, rows, names={name: "Adverts"})["ads"] == "Adverts"


def test_past_the_count_a_themes_twin_goes_before_a_smaller_theme_and_merges_hold():
    names = ["size", "fit", "price", "smell", "colour"]
    axes = np.eye(5, SUBJECT_WIDTH)
    centres = unit(axes[[0, 0, 2, 3, 4]] + axes / 4)
    found = Catalogue(themes=Themes(names, [50, 30, 10, 4, 3], centres))

    def published(**options):
        nothing = Meanings.of(np.empty(0))
        return list(
            Layout.of("d", found, nothing, ThemeSettings(count=3, **options)).labels["theme"]
        )

    assert published() == ["size", "size", "price", "other", "other"]
    assert published(merge={"price": ["colour"]}) == ["size", "size", "price", "other", "price"]


def test_hiding_a_theme_hides_its_points(model, rows):
    assert "price" not in points(model, rows, hide=["price"])


def test_a_student_that_is_taught_anew_keeps_the_ids(model, rows, monkeypatch):
    monkeypatch.setattr(encoder, "LEAST_LESSONS", 1)
    taught = retrained(model, rows, encoder="fast")
    assert taught.steps > 0
    assert points(taught, rows, "point_id") == points(model, rows, "point_id")


@pytest.mark.parametrize(
    ("opinion", "name"),
    [
        ("and also, the lid leaks!!", "The lid leaks"),
        ('refused for "safety reasons".', 'Refused for "safety reasons"'),
        ("TOO MANY ADS", "Too many ads"),
        ("Will NOT read my SD card", "Will not read my SD card"),
        ("Battery Drains Fast", "Battery drains fast"),
        ("3) the USB port is loose", "The USB port is loose"),
        ("就是送餐太慢。", "送餐太慢"),
        ("pero que no hay ascensor", "No hay ascensor"),
    ],
)
def test_a_name_reads_as_a_sentence_starts(opinion, name):
    assert naming._wordings(opinion)[0] == name


@pytest.mark.parametrize(
    ("said", "name"),
    [
        ("It is just way too small", "Too small"),
        ("Do not buy not enough storage", "Not enough storage"),
        ("They were sent to the wrong house", "They were sent to the wrong house"),
        ("Do not buy the refurbished one", "Do not buy the refurbished one"),
        ("Just broke", "Just broke"),
        ("My suitcase was delayed", "Suitcase was delayed"),
        ("My son cannot use it", "My son cannot use it"),
    ],
)
def test_a_name_comes_straight_to_the_point(said, name):
    assert naming._without_preamble(said) == name


@pytest.mark.parametrize("story", ["after only twenty days", "every single time", "for no reason"])
def test_a_name_can_do_without_one_reviewers_own_story(story):
    assert "The strap snapped" in naming._wordings(f"The strap snapped {story}.")


@pytest.mark.parametrize(("others", "name"), [(20, "Not sold in this country"), (0, "Add norway")])
def test_a_name_has_a_proper_name_only_if_many_of_its_opinions_do(others, name):
    said = ["Add Norway", "please add Norway", "add Norway", "Not sold in this country"]
    texts = pd.Series([*said, *["not offered where I live"] * others])
    table = pd.DataFrame({"text": texts, "language": "en", "confidence": 1.0, "target": ""})
    table = table.assign(review_id=table.index, text_hash=table.index)

    def encode(texts):
        return Meanings(*np.ones((2, len(texts), 1)), *np.ones((2, len(texts))))

    table.loc[4:, "language"] = "fr"
    sample = opinions.Sample(table, table, encode(texts), encode([]))
    found = naming.name_candidates(sample, np.zeros(len(texts), int), np.ones((1, 1)), encode)
    assert found["name"].iloc[0] == name


def test_points_count_what_their_names_say_and_like_names_on_one_side_are_one_point():
    axes = np.eye(3, dtype=np.float32)
    said = {"Slow": axes[0], "Sluggish": unit(axes[0] + axes[1] / 4), "Loud": axes[2]}
    names = ["Slow", "Sluggish", "Loud", "Slow (2)"]
    found = Catalogue(
        [Point(key=name, name=name, theme="", reviews=1) for name in names],
        grouping.Centres.at(axes[[1, 1, 1, 1]], np.array([False, False, False, True])),
    )

    def encode(texts):
        return Meanings(np.array([said[each] for each in texts]), None, None, None)

    named = placing.as_named(found, encode)
    assert [each.joins for each in named.points] == [None, "Slow", None, None]
    assert list(named.centres.claim(axes, np.zeros(3, bool))) == [0, -1, 2]


@given(st.dictionaries(st.sampled_from("abcde"), st.lists(st.sampled_from("abcde"), max_size=3)))
def test_any_merges_end_at_an_entry_that_is_itself_published(merge):
    entries = [Entry(f"d/{name}", name) for name in "abcd"]
    heads = corrected(entries, ThemeSettings(merge=merge))
    assert all(heads[entries.index(head)] == head for head in heads)


@pytest.mark.slow
def test_the_real_encoder_joins_languages_and_wordings_and_parts_problems(real_reader):
    groups = {
        "dead": ["It died after a week", "Dejó de funcionar a los tres días", "用了一周就坏了"],
        "late": ["The food took two hours to come", "Die Lieferung kam viel zu spät", "送餐太慢了"],
        "cold": ["The soup arrived stone cold", "La pizza est arrivée froide", "饭菜都凉了"],
        "ads": ["Far too many adverts", "Слишком много рекламы", "Reclame na elk liedje"],
    }
    verdicts = ["Terrible", "Would not recommend", "非常失望", "Una vergüenza", "Lo devolví"]
    tuned = encoder.TunedEncoder(encoder.load_file(encoder.TUNED_WEIGHTS))
    texts = pd.Series([*(text for each in groups.values() for text in each), *verdicts])
    meanings = encoder.meanings_of(texts, tuned, Request(None, device="cpu"))
    cosines, group = meanings.point[:12] @ meanings.point[:12].T, np.arange(12) // 3
    assert (group[(cosines - 2 * np.eye(12)).argmax(axis=1)] == group).all()
    assert meanings.p_concrete[:12].min() > opinions.LEAST_CONCRETE > meanings.p_concrete[12:].max()

    said = {
        True: ["Nothing seems to fix it", "No hay manera de arreglarlo", "怎么弄都没用"],
        False: ["Still waiting for my refund", "No me devuelven el dinero", "退款一直没到账"],
    }

    def encode(texts):
        return encoder.meanings_of(pd.Series(texts), tuned, Request(None, device="cpu"))

    vectors = unit(np.array([encode(each).point.sum(axis=0) for each in said.values()]))
    centres = grouping.Centres.at(vectors, np.zeros(2, bool))
    assert list(hollow.are_hollow(centres, encode)) == list(said)

    texts = ["The blender is awful", "The blender stopped working", "The blender is too loud"]
    centres = grouping.Centres.at(encode(texts).point, np.zeros(3, bool))
    assert list(hollow.are_hollow(centres, encode, ["blender"])) == [True, False, False]
    assert not hollow.are_hollow(centres, encode, ["lamp"]).any()


def misread(share):
    """Reviews, and a request in which that share of those on the price are taken for praise."""
    rows = prepared(make_complaints(["price", "easy"], each=40))
    request = informed(THEMES, rows, Request(ThemeSettings(), device="cpu"))
    found = request.upstream["opinions"].copy()
    is_wrong = found["review_id"].isin(f"price player 5 {x}" for x in range(round(40 * share)))
    found.loc[is_wrong, ["sentiment", "p_positive", "p_negative"]] = "positive", 0.9, 0.1
    return rows, replace(request, upstream={"opinions": found})


@pytest.mark.slow
@pytest.mark.parametrize(
    ("share", "encoder", "sides"),
    [
        (0.2, "best", {"negative"}),
        (0.5, "best", {"negative", "positive"}),
        (0.2, "word2vec", {"negative", "positive"}),
    ],
    ids=["a few", "as many as the others", "with the student"],
)
def test_opinions_of_the_wrong_side_make_no_point(real_reader, share, encoder, sides):
    rows, request = misread(share)
    context, model = Context(request, None, 0, StepBudget(0), encoder), None
    for _ in ("trained", "retrained"):
        model = fit_model(THEMES, "points", rows[:0], rows, context, previous=model)
        found = to_frame(model.predict(rows, request))
        on_price = found[found["review_id"].str.startswith("price")]
        assert set(on_price.dropna(subset="point_id")["sentiment"]) == sides
        assert on_price["review_id"].nunique() == 40


@pytest.mark.parametrize(("cosine", "is_contrary"), [(0.95, True), (0.85, False)])
def test_a_complaint_is_not_outvoted_by_praise_that_is_only_near_it(cosine, is_contrary):
    """The encoder puts "Not crisp enough" fairly near to "Very crisp"."""
    vectors = np.array([[1, 0]] * 5 + [[cosine, (1 - cosine**2) ** 0.5]] * 50)
    table = pd.DataFrame({"is_praise": np.arange(55) >= 5})
    said, name = (Meanings(each, None, None, None) for each in (vectors, vectors[:1]))
    sample = opinions.Sample(table, table, said, said, knows_negation=True)
    found = contrary.are_contrary(["Not crisp enough"], np.array([False]), sample, lambda _: name)
    assert list(found) == [is_contrary]


def test_what_an_item_is_comes_from_its_bare_verdicts():
    targets = {"a": ["Lamp"] * 3 + ["lamp"] * 50 + ["cord"] * 5 + [None] * 500, "b": ["fan"] * 4}
    verdicts = pd.concat(pd.DataFrame({"item_id": x, "target": y}) for x, y in targets.items())
    verdicts = verdicts.astype(str).reset_index(drop=True)
    assert opinions._nouns_of_items(verdicts) == ("lamp",)
    assert opinions._nouns_of_items(verdicts[verdicts["target"].isna()]) == ()
