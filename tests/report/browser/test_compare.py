"""Compare, opened from disk."""

import re

import pytest
from scipy.stats import binomtest, hypergeom

from tests.support import POINTS

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("report")]


def cells(page, name):
    place = page.texts("#table tbody th").index(name) + 1
    return page.texts(f"#table tbody tr:nth-child({place}) td")


def test_long_names_stay_apart_and_only_a_clear_worst_is_marked(page, apps):
    page.open(apps.with_name("compare.html"))
    page.shows("#scope", "Their common period: 2024-04-01")
    names = [each.split()[-1] for each in page.texts("#table thead th")]
    assert sorted(names) == ["Family", "Free", "Plus"]
    rows = {k: x for x in page.texts("#table tbody th") for k, own in POINTS.items() if x in own}
    ads, crashes = (dict(zip(names, cells(page, rows[x]), strict=True)) for x in ("ads", "crash"))
    assert [name for name, cell in ads.items() if "worst" in cell] == ["Free"]
    assert "worst" not in str(crashes)
    assert any("Free" in each and rows["ads"] in each for each in page.texts("#worst li"))

    size = int(cells(page, "Reviews")[names.index("Free")])
    _, count, *shown = map(float, re.findall(r"[\d.]+", ads["Free"]))
    low, high = binomtest(int(count), size).proportion_ci(method="wilson")
    assert shown == pytest.approx([100 * low, 100 * high], abs=0.5)
    chance = page.run("return chanceOfSoMany(9, 40, 30, 300)")
    assert chance == pytest.approx(hypergeom.sf(8, 300, 30, 40))


def test_any_groups_can_be_chosen_and_their_names_stay_in_view(page, apps):
    page.open(apps.with_name("compare.html"))
    page.choose("split", "Country")
    page.click("[name=values] button", "All")
    assert len(page.all("#table thead th")) == 14
    corners = """
        const frame = document.querySelector(".pinned");
        frame.style.maxHeight = "150px";
        frame.scrollTo(9999, 9999);
        const box = (css) => document.querySelector(css).getBoundingClientRect();
        const left = box("#table tbody tr:last-child th").left - box(".pinned").left;
        const top = box("#table thead th:last-child").top - box(".pinned").top;
        return [frame.scrollLeft > 0 && frame.scrollTop > 0, left, top];
    """
    assert page.run(corners) == [True, pytest.approx(0, abs=1), pytest.approx(0, abs=1)]

    page.click("[name=values] button", "None")
    for name in ("Land N", "Land A", "Plus"):
        page.click(".choice-list label", name)
    ticked, table = page.texts(".choice-list :has(:checked)"), page.texts("#table")
    page.click("header a", "Health")
    page.one("#rows")
    page.driver.back()
    page.until(lambda: page.texts("#table") == table)
    assert (page.texts(".choice-list :has(:checked)"), len(ticked)) == (ticked, 3)


def test_a_ticked_item_goes_along_to_other_columns_and_is_named(page, apps):
    page.open(apps.with_name("compare.html"))
    page.click("[name=items] button", "None")
    page.click(".choice-list label", "Plus")
    page.choose("split", "Country")
    page.shows("#scope", "Plus")
    assert page.texts("[name=values] label")[0].split()[-1] == cells(page, "Reviews")[0]
    page.driver.back()
    page.until(lambda: [x.split()[-1] for x in page.texts("#table thead th")] == ["Plus"])


def test_the_worst_is_judged_among_the_analysed_and_too_few_get_no_share(page, mixed_report):
    page.open(mixed_report.with_name("compare.html"), "split=country")
    assert page.texts("#table thead th") == ["DE", "CA", "CH", "AT"]
    shown = [cell[:14] for cell in cells(page, "price")]
    assert shown == ["worst 50% (40)", "17% (20) 11% t", "2 of 3 too few", "Not analysed"]
    assert cells(page, "Reviews")[0] == "440 80 analysed"


def test_a_groups_name_stays_text(page, report, markup):
    page.open(report.with_name("compare.html"), "split=cabin")
    page.shows("#table thead th", markup[:12])
    assert page.all("main img, main script") == []
