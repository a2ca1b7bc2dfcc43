from pathlib import Path

import pandas as pd
import pytest

import crowdvoice
from tests.support import add, configure, make_complaints, make_reviews, published, run_stages


def test_the_count_holds_and_the_terminal_shows_the_points(command):
    make_complaints().to_csv("shop.csv", index=False)
    command("themes shop.csv --count 2 --encoder word2vec --out themes.csv")
    assert pd.read_csv("themes.csv")["theme"].nunique() == 2
    shown = command("themes shop.csv --encoder word2vec")
    assert ("point" in shown, "ads" in shown, "Analysed 80 of 80" in shown) == (True, True, True)


def test_a_file_of_corrections_is_read_with_or_without_its_heading(command, tmp_path):
    make_complaints().to_csv("shop.csv", index=False)
    for text in ("add: [Adverts everywhere]", "themes:\n  add: [Adverts everywhere]"):
        Path("mine.yaml").write_text(text)
        command("themes shop.csv --encoder word2vec --themes mine.yaml --out themes.csv")
        assert "Adverts everywhere" in set(pd.read_csv("themes.csv")["point"])
    Path("mine.yaml").write_text("hid: [ads]")
    for path, message in (("mine.yaml", "Did you mean 'hide'"), ("none.yaml", "There is no file")):
        with pytest.raises(crowdvoice.UserError, match=message):
            crowdvoice.themes("shop.csv", themes=path)


def test_the_terminal_says_how_many_reviews_were_analysed(command):
    texts = ["The price is awful and it is too high", "Der Preis ist leider viel zu hoch", ""]
    rows = pd.DataFrame({"id": range(6), "text": [texts[0], *texts, texts[1], texts[1]]})
    rows.to_csv("mixed.csv", index=False)
    coverage = "Analysed 2 of 6 reviews. Left out: 1 with no words, and 3 in a language other"
    themes = " ".join(command("themes mixed.csv --encoder word2vec --method subjects").split())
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
