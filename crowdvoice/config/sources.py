"""One entry of `sources:` in params.yaml: which spider reads which addresses, and how."""

import re
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, model_validator

from crowdvoice.config.karaoke_api import PRESETS, KaraokeApi, Work, deep_merge
from crowdvoice.config.section import Section

# Stands for the loopback server of the bundled sample, whose port differs from run to run.
SAMPLE_ORIGIN = "sample:"
ASIN_PATTERN = r"B[0-9A-Z]{9}|[0-9]{9}[0-9X]"
APP_PATTERN = r"/id=?(\d+)(?:/|$)"


def _check_url(url: str) -> str:
    try:
        parts = urlsplit(url)
        is_web_address = parts.scheme in {"http", "https"} and parts.hostname and parts.port != 0
    except ValueError:
        is_web_address = False
    if not is_web_address or re.search(r"\s", url):
        raise ValueError(
            f"{url!r} is not a web address. Give it in full, from http:// or https://; amazon "
            "also takes an ASIN of ten characters. Read a saved page with `crowdvoice import`."
        )
    if parts.username is not None:
        raise ValueError("a URL holds a user name, and the spiders never sign in. Take it out.")
    return url


class Source(Section):
    """Addresses that one spider reads."""

    spider: Literal["amazon", "appstore", "skytrax", "karaoke"]
    """amazon, appstore, skytrax or karaoke."""
    urls: list[str] = Field(min_length=1)
    """The addresses to start from. The amazon spider also takes ASINs. Quote an ASIN that is all
    digits."""
    domain: str | None = Field(None, min_length=1)
    """The domain to file the reviews under, in place of the spider's own."""
    max_pages: int = Field(1000, ge=1)
    """The most pages to read of any one list: an item's reviews, or an index."""
    delay_seconds: float = Field(2.0, ge=0)
    """The pause between two requests to a site. A longer Crawl-delay in robots.txt wins."""
    timeout_seconds: float = Field(30.0, gt=0)
    """The time that one response may take, from connecting to its last byte."""
    retries: int = Field(3, ge=0, le=20)
    """How many more times to try after a timeout, a lost connection or a busy server."""
    backoff_seconds: float = Field(2.0, ge=0)
    """The wait before the first retry. It doubles each time; a longer Retry-After wins."""
    max_wait_seconds: float = Field(300.0, gt=0)
    """If a site asks for a longer wait than this, the crawl ends instead."""
    max_response_mb: float = Field(20.0, ge=0.001)
    """The largest response to accept, after decompression."""
    reread_days: float = Field(30.0, gt=0)
    """How often a list is read in full, for the reviews that were edited or published late."""
    quiet_days: float | None = Field(None, gt=0)
    """Replaces checks.max_quiet_days for this source."""
    storefront: Annotated[str, AfterValidator(_check_url)] = "https://www.amazon.com"
    """For amazon, the site on which an ASIN is looked up."""
    preset: Literal["sample", "netease"] | None = None
    """For karaoke, sample or netease, which are ready-made `api` settings."""
    api: KaraokeApi | None = None
    """For karaoke, the API's field paths and paging. Beside a preset, give only what differs."""
    work: Work | None = None
    """For karaoke, the singer, song and grade, where the address is one work's comments."""

    @model_validator(mode="before")
    @classmethod
    def _complete_api_from_preset(cls, given: Any) -> Any:
        if isinstance(given, dict) and isinstance(given.get("api"), dict):
            preset = PRESETS.get(str(given.get("preset")), {})
            return {**given, "api": deep_merge(preset, given["api"])}
        return given

    @model_validator(mode="after")
    def _check_against_spider(self) -> Self:
        for url in self.urls:
            if not url.startswith(f"{SAMPLE_ORIGIN}/") and not self.is_asin(url):
                _check_url(url)
            if self.spider == "appstore" and not re.search(APP_PATTERN, urlsplit(url).path):
                raise ValueError(
                    f"{url!r} names no app. Give its page in the App Store, as in "
                    "https://apps.apple.com/gb/app/id123456789."
                )
        if self.spider != "karaoke":
            if self.preset or self.api or self.work:
                raise ValueError("preset, api and work are for the karaoke spider. Remove them.")
        elif not (self.preset or self.api):
            raise ValueError(
                "the karaoke spider must be told the API's layout. Give a preset "
                f"({' or '.join(PRESETS)}; --preset on the command line), or paths under `api`."
            )
        elif self.work and self.karaoke_api().works:
            raise ValueError("`work` describes one work, but these URLs list many. Remove it.")
        return self

    def is_asin(self, url: str) -> bool:
        return self.spider == "amazon" and re.fullmatch(ASIN_PATTERN, url, re.I) is not None

    def address(self, url: str) -> str:
        """One of `urls` as a web address. An ASIN is its product page, which needs no sign-in."""
        return f"{self.storefront.rstrip('/')}/dp/{url.upper()}" if self.is_asin(url) else url

    def karaoke_api(self) -> KaraokeApi:
        return self.api or KaraokeApi.model_validate(PRESETS[str(self.preset)])
