from crowdvoice.core import memo


def test_a_word_is_asked_about_once_until_too_many_are_remembered(monkeypatch):
    monkeypatch.setattr(memo, "MOST_WORDS", 2)
    asked = []
    length = memo.remembered(lambda word: asked.append(word) or len(word))
    assert list(map(length, ["a", "bb", "a", "ccc", "a"])) == [1, 2, 1, 3, 1]
    assert asked == ["a", "bb", "ccc", "a"]
