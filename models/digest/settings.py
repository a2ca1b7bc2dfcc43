"""The `digest` section of params.yaml."""

from pydantic import Field

from crowdvoice.models.interface import CapabilitySettings


class DigestSettings(CapabilitySettings):
    """What an item's reviews say, in a few of their own sentences."""

    methods: list[str] = Field(["balanced", "lexrank", "paper", "lead"], min_length=1)
    """The methods that are trained and compared."""
    words: int = Field(70, ge=1)
    """The most words in a digest. Chinese words are counted as jieba cuts them."""
    ratio: float | None = Field(None, gt=0, le=1)
    """If set, it replaces `words`. Sentences are picked until they reach this share of the bytes of
    the item's reviews."""
