import pandas as pd
import pytest

import crowdvoice
from tests.support import add, configure, make_reviews, published, run_stages


def test_the_count_holds_and_the_terminal_shows_each_theme(command):
    command("themes reviews.csv --count 2 --encoder word2vec --out themes.csv")
    assert set(pd.read_csv("themes.csv")["theme"]) == {"battery life", "durability"}
    assert "battery life" in command("themes reviews.csv --encoder word2vec")


def test_the_terminal_says_how_many_reviews_were_analysed(command):
    texts = ["The price is awful and it is too high", "Der Preis ist leider viel zu hoch", ""]
    rows = pd.DataFrame({"id": range(6), "text": [texts[0], *texts, texts[1], texts[1]]})
    rows.to_csv("mixed.csv", index=False)
    coverage = "Analysed 2 of 6 reviews. Left out: 1 with no words, and 3 in a language other"
    themes = " ".join(command("themes mixed.csv --encoder word2vec").split())
    assert "reviews negative analysed" in themes
    assert "price 2 2 2" in themes
    assert coverage in themes
    printed = command("sentiment mixed.csv --method lexicon --out polarity.csv")
    assert "\n5 negative, by the method lexicon" in printed
    assert "Analysed 5 of 6 reviews. Left out: 1 with no words." in printed
    assert pd.read_csv("polarity.csv")["p_positive"].count() == 5


@pytest.mark.slow
def test_a_setting_takes_effect_in_the_tables_and_in_the_champion(workspace):
    configure(workspace)
    add(workspace, make_reviews())
    run_stages(workspace, capabilities=["themes"])
    assert "screen" in set(published(workspace, "theme_counts")["theme"])
    configure(workspace, themes={"names": {"screen": "display"}})
    run_stages(workspace, capabilities=["themes"])
    counts = published(workspace, "theme_counts")
    assert set(counts["theme"][counts["theme_id"] == "gadgets/screen"]) == {"display"}
    again = crowdvoice.themes(make_reviews(), workspace=workspace.root)
    assert again.equals(published(workspace, "themes"))
