"""The report in Chromium, opened from disk."""

import json
import re
import shutil

import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright
from scipy.stats import binomtest

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
pytestmark = [
    pytest.mark.slow,
    pytest.mark.xdist_group("report"),
    pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH"),
]


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        arguments = [*QUIET, "--disable-gpu", "--disable-quic", "--no-first-run"]
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=arguments)


@pytest.fixture
def page(browser, report):
    """On a phone's screen. Any error, or any request that is not for a file, fails the test."""
    page, faults = browser.new_page(viewport={"width": 375, "height": 700}, offline=True), []
    expect.set_options(timeout=30_000)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("request", lambda sent: sent.url.startswith("http") and faults.append(sent.url))
    page.goto(report.as_uri())
    yield page
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    page.close()
    assert faults == []


def test_only_an_untitled_review_gets_a_headline_and_it_is_marked(page, report, markup):
    page.goto(report.with_name("reviews.html").as_uri() + "#q=battery")
    first = page.locator("blockquote.review").first
    expect(first.locator(".generated")).to_have_text("generated headline")
    assert (
        first.locator("strong").inner_text().lower()
        in first.locator("p").first.inner_text().lower()
    )
    page.goto(report.with_name("reviews.html").as_uri() + "#q=alert")
    expect(page.locator("blockquote.review strong")).to_have_text([markup] * 4)
    expect(page.locator(".generated")).to_have_count(0)


def check_counts(page):
    """Every count on the page against what the review browser finds at its address."""
    counts = page.eval_on_selector_all("a.count", "all => all.map(a => [a.href, a.textContent])")
    assert len(counts) > 10
    page.goto(counts[0][0])
    found = page.evaluate(
        "all => all.map(url => { location.href = url; return selectRows(readFilters()).length; })",
        [url for url, _ in counts],
    )
    assert found == [int(shown) for _, shown in counts]


def test_a_theme_leads_by_keyboard_to_the_reviews_that_it_promised(page):
    count = page.locator('.complaints [data-theme="gadgets/delivery"] .count.negative')
    promised = count.inner_text()
    count.press("Enter")
    expect(page.locator("#found")).to_have_text(f"{promised} reviews")
    expect(page.locator("#results .review")).to_have_count(25)
    assert set(page.locator("mark.negative").all_inner_texts()) == {"The delivery was too slow"}


def test_a_point_leads_to_its_reviews_with_its_words_marked(page):
    point = page.locator(".complaints-points .point", has_text="delivery")
    expect(point.locator(".tag")).to_contain_text("new since 31 Dec 2024")
    point.locator(".name").click()
    expect(page.locator("#found")).to_have_text("25 reviews")
    expect(page.locator("mark.negative").first).to_contain_text("The delivery was too slow")
    expect(page.locator("[name=point] option:checked")).to_contain_text("delivery")


def test_every_count_of_the_overview_holds(page):
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    check_counts(page)


def test_an_items_charts_are_drawn_and_its_counts_hold(page):
    page.get_by_role("link", name="item0", exact=True).click()
    expect(page.locator("#volume .bars .point").first).to_be_visible()
    series = json.loads(page.locator("#timeline").get_attribute("data-series"))
    named = {"month": "%b %Y", "quarter": "Q%q %Y", "year": "%Y"}[series["unit"]]
    periods = pd.PeriodIndex(series["from"], freq="D").strftime(named)
    ticks = page.locator("#volume .xtick").all_text_contents()
    assert ticks[0] == periods[0]
    assert set(ticks) <= set(periods)
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    check_counts(page)


def test_a_quote_leads_to_its_span(page):
    quote = page.locator("article .digest a").nth(1)
    said = quote.text_content()
    quote.click()
    expect(page.locator("mark")).to_have_text([said])


def test_search_filters_and_the_download_keep_text_as_text(page, markup):
    page.get_by_role("searchbox", name="Search the reviews").fill("ONERROR")
    page.keyboard.press("Enter")
    expect(page.locator("#found")).to_have_text("4 reviews")
    expect(page.locator("#results strong").first).to_have_text(markup)
    assert page.locator("main img, main script").count() == 0
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    assert {"'=1+1 awful price", "屏幕很好。"} < set(pd.read_csv(download.value.path())["text"])
    page.locator("[name=theme]").select_option(label="price")
    expect(page.locator("#found")).to_have_text("2 reviews")


def test_items_are_compared_over_their_common_period_with_intervals(page, markup):
    page.get_by_role("link", name="Compare", exact=True).click()
    expect(page.locator("#scope")).to_contain_text("Their common period")
    sizes, first_theme = (page.locator("#table tr").nth(at) for at in (1, 3))
    size, count = (int(row.locator("a").first.inner_text()) for row in (sizes, first_theme))
    low, high = binomtest(count, size).proportion_ci(method="wilson")
    assert size <= 90, "the reviews after the other item's last are left out"
    shown = re.findall(r"[\d.]+", first_theme.locator(".interval").first.inner_text())
    assert list(map(float, shown)) == pytest.approx([100 * low, 100 * high], abs=0.5)

    page.get_by_label("Split by").check()
    expect(page.locator("#shares .legendtext", has_text=markup[:12]).first).to_be_visible()
    check_counts(page)


def cells(page, name):
    row = page.locator("#table tr", has=page.get_by_role("rowheader", name=name))
    return [" ".join(text.split()) for text in row.locator("td").all_inner_texts()]


def test_compare_shows_the_worst_as_the_worst_and_no_share_of_too_few(page, mixed_report):
    page.goto(mixed_report.with_name("compare.html").as_uri() + "#split=yes")
    expect(page.locator("#shares .legendtext")).to_have_text(["DE", "CA"])
    assert [cell[:8] for cell in cells(page, "price")] == [
        "50% (40)",
        "17% (20)",
        "2 of 3 t",
        "not anal",
    ]
    assert cells(page, "Reviews")[0] == "440 80 analysed"
    assert page.evaluate("shares.data.map((trace) => trace.x[0])") == [40 / 80, 20 / 117]


def test_the_browser_gives_the_base_of_a_count(page, mixed_report):
    page.goto(mixed_report.as_uri())
    page.locator(".splits .count.negative").first.click()
    expect(page.locator("#found")).to_have_text("40 reviews")
    expect(page.locator("#coverage")).to_contain_text("80 reviews analysed. That leaves out 360")
    page.goto(mixed_report.as_uri())
    check_counts(page)


def downloaded(page, act):
    with page.expect_download() as download:
        act()
    return pd.read_csv(download.value.path())


def test_a_download_straight_after_typing_has_only_what_was_searched_for(page, report):
    page.goto(report.with_name("reviews.html").as_uri())
    expect(page.locator("#results .review")).to_have_count(25)
    page.locator("[name=q]").fill("delivery")
    assert len(downloaded(page, page.get_by_role("button", name="Download").click)) == 25
    expect(page.locator("#found")).to_have_text("25 reviews")


def test_clicks_during_a_search_wait_for_its_results(page, report):
    page.goto(report.with_name("reviews.html").as_uri())
    expect(page.locator("#results .review")).to_have_count(25)
    # In one turn of the page's event loop, so that no text can have loaded in between.
    clicks = """() => {
        document.querySelector("[name=q]").value = "onerror";
        document.getElementById("filters").requestSubmit();
        dispatchEvent(new HashChangeEvent("hashchange"));
        for (const id of ["more", "download"]) document.getElementById(id).click();
    }"""
    assert len(downloaded(page, lambda: page.evaluate(clicks))) == 4
    expect(page.locator("#results .review")).to_have_count(4)
