import pandas as pd
import pytest

import crowdvoice
from crowdvoice.report.insights import Insights
from tests.report import browsers
from tests.report.partitions import cut_up
from tests.support import make_complaints, make_reviews

MARKUP = '<img src="x" onerror="document.title=1"><script>alert(1)</script> {{ 7 * 7 }}'

LONG_NAME = "Nightjar Music Player, with offline playlists and lyrics, "
ITEMS = {name: LONG_NAME + name for name in ("Free", "Plus", "Family")}
COUNTRIES = [f"Land {letter}" for letter in "ABCDEFGHIJKLMN"]
ODD_TEXTS = [
    "I can't find the button",
    "You can’t read a bad menu",
    "It&#39;s bad &amp; I can&#39;t stand it.<br />There are too many ads. Terrible",
    "Die App stürzt leider ständig ab und ist viel zu langsam",
    "Die Werbung ist leider viel zu laut und kommt nach jedem Lied",
    "这个ad太多了，广告很烦人",
]


@pytest.fixture(
    scope="session", params=["chromium", pytest.param("firefox", marks=pytest.mark.long)]
)
def browser(request, tmp_path_factory):
    downloads = tmp_path_factory.mktemp("downloads")
    with getattr(browsers, request.param)(downloads) as driver:
        yield browsers.Page(driver, downloads)


@pytest.fixture
def page(browser):
    """On a phone's screen. An error in a script, or a page wider than that, fails the test."""
    browser.resize(browsers.PHONE)
    browser.errors.clear()
    yield browser
    assert browser.run("return document.documentElement.scrollWidth <= innerWidth")
    assert browser.errors == []


@pytest.fixture(scope="session")
def apps(tmp_path_factory):
    """From a file. Ads are worst in Free and in Land A, price is commonest, and logins are new."""
    parts = [
        make_complaints(points, each, month, item)
        for item in ITEMS
        for month in (4, 5, 6)
        for points, each in ((["crash"], 4), (["easy"], 16), (["price"], 8))
    ]
    parts += [make_complaints(["ads"], 22, month, "Free") for month in (4, 5, 6)]
    parts += [make_complaints(["login"], 24, 6, "Plus"), make_complaints(["easy"], 1, 1, "Plus")]
    odd = {"text": ODD_TEXTS, "review_id": [f"odd-{n}" for n in range(len(ODD_TEXTS))]}
    parts.append(pd.DataFrame(odd).assign(item_id="Family", rating=2, date="2024-05-09 23:30"))
    rows = pd.concat(parts, ignore_index=True).drop(columns=["language", "domain"])
    countries = pd.Series([COUNTRIES[at % len(COUNTRIES)] for at in rows.index])
    rows = rows.assign(
        item_name=rows["item_id"].map(ITEMS),
        country=countries.mask(rows["review_id"].str.startswith("ads"), COUNTRIES[0]),
        rating=rows["rating"].mask(rows["review_id"].str.startswith("price"), 4),
        seat_score=rows.index % 5,
    )
    folder = tmp_path_factory.mktemp("apps")
    rows.to_csv(folder / "apps.csv", index=False)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("crowdvoice.report.shards.ROWS_A_SHARD", 100)
        return crowdvoice.write_report(
            folder / "apps.csv", folder, period="month", encoder="word2vec"
        )


@pytest.fixture(scope="session")
def markup():
    return MARKUP


@pytest.fixture(scope="session")
def mixed_report(tmp_path_factory):
    """Banks whose reviews are partly German, which this method cannot read, and few in a period."""
    awful, great = "The price is awful and it is too high", "The screen is great and I love it"
    german = "Der Preis ist leider viel zu hoch und die App funktioniert nicht"
    groups = [
        # Half of the English reviews complain in both months, and only the German ones go.
        ("worst", "DE", "2024-05", {awful: 20, great: 20, german: 360}),
        ("worst", "DE", "2024-06", {awful: 20, great: 20}),
        ("best", "CA", "2024-05", {awful: 10, great: 30}),
        ("best", "CA", "2024-06", {awful: 10, great: 30}),
        ("foreign", "AT", "2024-05", {german: 6}),
        ("foreign", "AT", "2024-06", {german: 5, "👍👍": 1}),
        ("sparse", "CH", "2024-05", {awful: 2, german: 9}),
        ("sparse", "CH", "2024-06", {great: 1, german: 9}),
        ("retired", "CA", "2023-01", {great: 12}),
        ("quiet", "CA", "2024-05", {"I have had it for a while": 12, great: 1}),
        ("quiet", "CA", "2024-06", {"I have had it for a while": 12}),
    ]
    rows = pd.DataFrame(
        {"item_id": item, "country": country, "date": f"{month}-28", "text": text}
        | {"rating": 5 if text == great else 1, "review_id": f"{item} {month} {text} {number}"}
        | {"author": f"person {number}"}
        for item, country, month, texts in groups
        for text, count in texts.items()
        for number in range(count)
    )
    folder = tmp_path_factory.mktemp("mixed")
    reading = {"by": "country", "encoder": "word2vec", "rating_max": 5}
    return crowdvoice.write_report(rows, folder, themes={"methods": ["subjects"]}, **reading)


def in_partitions(tables, *others):
    cut_up(tables, 110)
    return Insights(tables, *others)


@pytest.fixture(scope="session")
def report(tmp_path_factory):
    """Two large items, one with a rising complaint, and a small one made of hostile text."""
    large = make_reviews(items=2, each=90).assign(cabin=["Economy", MARKUP] * 90)
    rising = pd.DataFrame(
        {"text": "𝐇𝐢. The delivery was too slow.", "author": [f"p{n}" for n in range(25)]}
    )
    texts = [f"Great screen {MARKUP}", "=1+1 awful price", "A great price.", "屏幕很好。"]
    hostile = pd.DataFrame({"text": texts})
    rows = pd.concat(
        [
            large,
            large[:1].assign(review_id="posted twice"),
            rising.assign(item_id="item0", date="2024-12-31", rating=1),
            hostile.assign(item_id=MARKUP, title=MARKUP),
        ]
    )
    folder = tmp_path_factory.mktemp("report") / "a #folder"
    with pytest.MonkeyPatch.context() as patch:
        # So that even these few reviews span several of each.
        patch.setattr("crowdvoice.api.report.Insights", in_partitions)
        patch.setattr("crowdvoice.report.shards.ROWS_A_SHARD", 20)
        return crowdvoice.write_report(
            rows,
            folder,
            by="Cabin",
            period="month",
            themes={"seeds": {"price": ["price"]}},
            encoder="word2vec",
            domain="gadgets",
            rating_max=5,
        )
