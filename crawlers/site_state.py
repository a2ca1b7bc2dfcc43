"""What a site has asked of us. It holds for every URL on that site until the run ends."""

from dataclasses import dataclass, field
from time import monotonic

from protego import Protego


@dataclass(frozen=True)
class Robots:
    rules: Protego
    fresh_until: float


@dataclass
class SiteState:
    # By origin, as "www." and TLS may each have their own robots.txt.
    robots: dict[str, Robots] = field(default_factory=dict)
    crawl_delay: float = 0.0
    last_request_ended: float = float("-inf")
    closed_until: float = float("-inf")

    def seconds_asked(self) -> float:
        """How much longer the site's Crawl-delay or Retry-After has to run."""
        return max(self.last_request_ended + self.crawl_delay, self.closed_until) - monotonic()
