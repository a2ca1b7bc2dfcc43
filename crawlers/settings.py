"""Scrapy's settings."""

from importlib.metadata import version
from typing import Any

import scrapy

from crowdvoice.config.sources import Source

# Naming Scrapy makes a robots.txt rule for Scrapy apply to us too.
USER_AGENT = f"crowdvoice/{version('crowdvoice')} (Scrapy/{scrapy.__version__})"

PROJECT_SETTINGS: dict[str, Any] = {
    "BOT_NAME": "crowdvoice",
    "USER_AGENT": USER_AGENT,
    "DEFAULT_REQUEST_HEADERS": {"Accept": "text/html,application/json;q=0.9,*/*;q=0.8"},
    "COOKIES_ENABLED": False,
    "REFERER_ENABLED": False,
    "DOWNLOAD_VERIFY_CERTIFICATES": True,
    "METAREFRESH_ENABLED": False,
    "REDIRECT_MAX_TIMES": 10,
    "CONCURRENT_REQUESTS": 1,
    # A page's reviews must reach the runner before the checkpoint that vouches for them.
    "CONCURRENT_ITEMS": 1,
    # A cursor may be long, and Scrapy would drop its request.
    "URLLENGTH_LIMIT": 0,
    # ObeyRobots and BackOff take the place of these two.
    "ROBOTSTXT_OBEY": False,
    "RETRY_ENABLED": False,
    "DOWNLOADER_MIDDLEWARES": {
        "crowdvoice.crawlers.middleware.StayOnSite": 50,
        "crowdvoice.crawlers.middleware.ChooseProxy": 60,
        "crowdvoice.crawlers.robots.ObeyRobots": 100,
        "crowdvoice.crawlers.middleware.BackOff": 550,
        # Scrapy unpacks responses at 590.
        "crowdvoice.crawlers.robots.LimitRobotsSize": 595,
        "crowdvoice.crawlers.middleware.Throttle": 950,
    },
    "ITEM_PIPELINES": {"crowdvoice.crawlers.pipelines.ReportToRunner": 100},
    # These two consoles listen on loopback, and run any code that they are sent.
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
    "MEMUSAGE_ENABLED": False,
    "LOG_LEVEL": "ERROR",
}


def source_settings(source: Source) -> dict[str, Any]:
    return {
        "DOWNLOAD_TIMEOUT": source.timeout_seconds,
        "DOWNLOAD_MAXSIZE": round(source.max_response_mb * 1_000_000),
    }
