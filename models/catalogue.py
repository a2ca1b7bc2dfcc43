"""Every capability, each after those that it needs."""

from crowdvoice.core.errors import UserError, suggest
from crowdvoice.models.digest.capability import Digest
from crowdvoice.models.headline.capability import Headline
from crowdvoice.models.interface import Capability
from crowdvoice.models.opinions.capability import Opinions
from crowdvoice.models.rank.capability import Rank
from crowdvoice.models.sentiment.capability import Sentiment
from crowdvoice.models.suggest.capability import Suggest
from crowdvoice.models.themes.capability import Themes

CAPABILITIES: dict[str, Capability] = {
    capability.name: capability
    for capability in (Opinions(), Sentiment(), Rank(), Themes(), Digest(), Headline(), Suggest())
}


def find_capability(name: str) -> Capability:
    if name not in CAPABILITIES:
        raise UserError(f"There is no capability {name!r}. {suggest(name, CAPABILITIES)}")
    return CAPABILITIES[name]
