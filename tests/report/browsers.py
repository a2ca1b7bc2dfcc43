"""Chromium and Firefox through WebDriver, with no way out to any network."""

import base64
import io
import os
import shutil
import sys
from pathlib import Path

import pandas as pd
import pytest
from pypdf import PdfReader
from selenium import webdriver
from selenium.common import StaleElementReferenceException
from selenium.webdriver.common.by import By
from selenium.webdriver.common.print_page_options import PrintOptions
from selenium.webdriver.support.ui import Select, WebDriverWait

PHONE, DESKTOP = 375, 1280
# `make firefox` installs into the environment.
SEARCH_PATH = os.pathsep.join([str(Path(sys.prefix, "firefox", "bin")), os.environ["PATH"]])


def programs(*names):
    found = [shutil.which(name, path=SEARCH_PATH) for name in names]
    if None in found:
        pytest.skip(f"needs {' and '.join(names)}")
    return found


def chromium(downloads):
    options = webdriver.ChromeOptions()
    options.binary_location, driver = programs("chromium", "chromedriver")
    flags = [
        *("headless", "disable-gpu", "disable-quic", "no-first-run", "disable-sync"),
        *("disable-background-networking", "disable-component-update"),
        "host-resolver-rules=MAP * ~NOTFOUND",
        # Without this, Back would pass by the pages' own memory of their place.
        "disable-features=BackForwardCache",
        *["no-sandbox"] * (os.geteuid() == 0),
    ]
    for flag in flags:
        options.add_argument(f"--{flag}")
    options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
    options.enable_bidi = True
    return webdriver.Chrome(options, webdriver.ChromeService(driver))


def firefox(downloads):
    options = webdriver.FirefoxOptions()
    options.binary_location, driver = programs("firefox", "geckodriver")
    options.add_argument("--headless")
    settings = {
        "network.dns.disabled": True,
        "browser.download.folderList": 2,
        "browser.download.dir": str(downloads),
        "browser.sessionhistory.max_total_viewers": 0,
    }
    for name, value in settings.items():
        options.set_preference(name, value)
    options.enable_bidi = True
    service = webdriver.FirefoxService(driver, service_args=["--allow-system-access"])
    return webdriver.Firefox(options, service)


class Page:
    """The browser's one tab. `errors` are those that its scripts threw."""

    def __init__(self, driver, downloads):
        self.driver, self.downloads, self.errors = driver, downloads, []
        self.run = driver.execute_script
        driver.script.add_javascript_error_handler(lambda error: self.errors.append(error))

    def resize(self, width):
        size = {"width": width, "height": 700}
        self.driver.browsing_context.set_viewport(self.driver.current_window_handle, size)

    def open(self, path, fragment=""):
        self.driver.get("about:blank")
        self.driver.get(f"{path.as_uri()}#{fragment}".rstrip("#"))

    def until(self, holds):
        wait = WebDriverWait(self.driver, 20, 0.02, [StaleElementReferenceException])
        return wait.until(lambda _: holds())

    def all(self, css):
        return self.driver.find_elements(By.CSS_SELECTOR, css)

    def one(self, css):
        return self.until(lambda: self.all(css))[0]

    def texts(self, css):
        script = "return [...document.querySelectorAll(arguments[0])].map((x) => x.innerText)"
        # Firefox answers None while it leaves a page.
        return [" ".join(text.split()) for text in self.run(script, css) or ()]

    def shows(self, css, text):
        """Waits for an element to hold the text."""
        return self.until(lambda: any(text in each for each in self.texts(css)))

    def finds(self, count):
        """Waits for the review browser's count."""
        return self.until(lambda: self.texts("#found strong") == [f"{count:,}"])

    def click(self, css, text=""):
        self.shows(css, text)
        place = next(at for at, each in enumerate(self.texts(css)) if text in each)
        self.run("arguments[0].scrollIntoView({ block: 'center' })", target := self.all(css)[place])
        target.click()

    def choose(self, name, text):
        Select(self.one(f'[name="{name}"]')).select_by_visible_text(text)

    def search(self, query):
        (box := self.one("[name=q]")).clear()
        box.send_keys(query + webdriver.Keys.ENTER)

    def downloaded(self, act):
        for earlier in self.downloads.iterdir():
            earlier.unlink()
        act()
        path = self.downloads / "reviews.csv"
        self.until(lambda: list(self.downloads.iterdir()) == [path] and path.stat().st_size)
        return pd.read_csv(path)

    def printed(self):
        options = PrintOptions()
        options.shrink_to_fit = False
        return PdfReader(io.BytesIO(base64.b64decode(self.driver.print_page(options)))).pages

    def darken(self, is_dark):
        if self.driver.name == "firefox":
            with self.driver.context("chrome"):
                name = "layout.css.prefers-color-scheme.content-override"
                self.run("Services.prefs.setIntPref(...arguments)", name, int(not is_dark))
        else:
            scheme = {"name": "prefers-color-scheme", "value": "dark" if is_dark else "light"}
            self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": [scheme]})
