"""What the setting `encoder: auto` comes to. No machine has a say, so that all of them agree."""

from crowdvoice.models.encoders.encoder import AUTO, BEST, FAST

# Past the first, the transformer takes a CPU over half an hour. A change replaces every champion,
# so the way back is well below it.
MOST_FOR_BEST, LEAST_TO_STAY_FAST = 30_000, 15_000


def settle_encoder(setting: str, reviews: int, serving: str | None = None) -> str:
    """`serving` is the encoder that the champions were trained with, if there are any."""
    if setting != AUTO:
        return setting
    stays_fast = serving == FAST and reviews >= LEAST_TO_STAY_FAST
    return FAST if stays_fast or reviews > MOST_FOR_BEST else BEST
