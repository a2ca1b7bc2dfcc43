"""The overview, an item, a point and Health, opened from disk."""

import re

import pytest
from selenium.webdriver import Keys

import crowdvoice
from tests.report.browsers import DESKTOP
from tests.support import POINTS, add, configure, make_reviews, run_stages

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("report")]

CLIPPED = """
    for (const details of document.querySelectorAll("details")) details.open = true;
    return [...document.querySelectorAll("table, td, th")]
        .filter((x) => x.getBoundingClientRect().right > innerWidth
            || x.scrollWidth > x.clientWidth + 1)
        .map((x) => x.innerText);
"""


def problems(page):
    """The planted points, in the page's order."""
    names = page.texts(".problems > ol .name")
    return [kind for name in names for kind, wordings in POINTS.items() if name in wordings]


def open_point(page, apps, kind):
    page.open(apps)
    page.click(".problems .name", page.texts(".problems .name")[problems(page).index(kind)])
    page.one(".opinions")


@pytest.mark.parametrize("name", ["apps", "report", "mixed_report"])
def test_every_count_leads_to_as_many_reviews_and_no_table_is_clipped(page, request, name):
    folder = request.getfixturevalue(name).parent
    paths = [folder / "index.html", folder / "health.html"]
    paths += [x for kind in ("items", "points") for x in sorted(folder.glob(f"{kind}/*"))[:3]]
    links = "return [...document.querySelectorAll('a.count')].map((a) => [a.hash, a.textContent])"
    counts = []
    for path in paths:
        page.open(path)
        assert page.run(CLIPPED) == []
        counts += page.run(links)
    page.open(folder / "compare.html")
    counts += page.run(links)
    page.open(folder / "reviews.html")
    finding = """return arguments[0].map((query) => new URLSearchParams(query))
        .map((filters) => selectRows(Object.fromEntries(filters)).length)"""
    assert len(counts) > 50
    assert page.run(finding, [x[1:] for x, _ in counts]) == [int(shown) for _, shown in counts]


def test_the_first_screen_has_the_costliest_problems_and_back_keeps_their_order(page, apps):
    page.resize(DESKTOP)
    page.open(apps)
    assert problems(page)[0] == "ads"
    third = page.all(".problems .point")[2]
    assert third.rect["y"] + third.rect["height"] < 700
    assert len(page.all(".problems .point:first-child .quote")) == 3
    assert re.fullmatch(r"costs 0\.\d+ stars \(.* to .*\)", page.texts(".problems .cost")[0])
    page.shows(".rises", "new since 1 Jun 2024")
    page.click(".sort button", "By count")
    assert problems(page)[0] == "price"

    page.click(".theme summary")
    page.click(".split > summary")
    top = page.run("document.querySelector('.theme li a').scrollIntoView(); return scrollY")
    page.one(".theme li a").send_keys(Keys.ENTER)
    page.one(".opinions")
    page.driver.back()
    page.until(lambda: page.run("return Math.round(scrollY)") == round(top) > 0)
    assert problems(page)[0] == "price"
    assert [len(page.all(f"{x}[open]")) for x in (".theme details", ".split")] == [1, 0]


def test_a_points_page_has_its_course_its_worst_places_and_its_reviews(page, apps):
    open_point(page, apps, "ads")
    assert [text.split()[-3] for text in page.texts(".shares th:has(.tag)")] == ["Free", "A"]
    assert len(set(page.texts(".opinions mark")) & set(POINTS["ads"])) >= 3
    page.one(".chart .bars .point")
    ticks = "return document.querySelector('.chart').data[0].text"
    assert page.run(ticks) == ["Apr 2024", "May 2024", "Jun 2024"]
    page.click(".timeline label")
    assert page.run(ticks)[0] == "Jan 2024"
    count = int(page.texts(".figures .count")[0])
    page.click(".opinions .onward a")
    page.finds(count)
    assert page.texts("#results mark.negative")[0] in POINTS["ads"]


def test_charts_follow_a_switch_to_dark_mode(page, apps):
    open_point(page, apps, "price")
    page.one(".chart .xtick text")
    colours = """
        const style = (css) => getComputedStyle(document.querySelector(css));
        return [style(".xtick text").fill, style(".muted").color, style(".bars path").fill];
    """
    light = page.run(colours)
    page.darken(True)
    page.until(lambda: page.run(colours)[1] != light[1])
    dark = page.run(colours)
    page.darken(False)
    assert (light[0], dark[0]) == (light[1], dark[1])
    assert light[2] != dark[2]


def test_the_first_printed_page_is_a_brief_with_bars_and_no_controls(page, apps):
    page.open(apps)
    names, colour = page.texts(".first-page ol:not(details *) .name"), (185, 60, 36)
    first, *rest = page.printed()
    brief, others = (
        re.sub(r"\s", "", "".join(x.extract_text() for x in own)) for own in ([first], rest)
    )
    assert all(text.replace(" ", "") in brief for text in [*names, "What people love"])
    assert ("Themes" in brief, "Themes" in others, "Jun2024" in others) == (False, True, True)
    assert not re.search("Bycost|Searchthe|Spreadsheet|Asatable|Alldates", brief + others)
    fills = [x for x, operator in first.get_contents().operations if operator == b"rg"]
    assert colour in {tuple(round(255 * float(part)) for part in fill) for fill in fills}


def test_a_digest_names_its_reviews_and_a_quote_leads_to_its_span(page, apps):
    page.open(apps)
    page.click("article h3 a", "Family")
    page.shows(
        "h2 small", f"sentences from {len(page.until(lambda: page.all('.digest li')))} reviews"
    )
    said = page.texts(".digest .quote")[1]
    page.click(".digest .quote", said)
    page.finds(1)
    assert page.texts("mark") == [said]


def test_a_workspaces_health_leads_to_the_rows_left_out(page, workspace):
    configure(workspace, report={"language": "zh"})
    rows = make_reviews(items=2)
    add(workspace, rows)
    german = "Die Lieferung kam viel zu spät und der Karton war völlig beschädigt."
    crowdvoice.import_files(rows[:1].assign(review_id="de-1", text=german), workspace.root)
    run_stages(workspace, capabilities=["themes"])
    page.open(workspace.report.with_name("health.html"))
    page.shows("#languages", "德语 1")
    page.shows("#leaderboard .champion", "subjects")
    assert page.run(CLIPPED) == []
    page.click(".reason a", "de-1")
    page.shows("#found", "1 条评论")
    page.shows("#results", german)
