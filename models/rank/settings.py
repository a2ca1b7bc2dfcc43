"""The `rank` section of params.yaml."""

from typing import Any

from pydantic import Field

from crowdvoice.models.interface import CapabilitySettings

VECTOR_METHODS = ("paper", "bigru", "cnn", "nn", "crh", "mean")


class RankSettings(CapabilitySettings):
    """Which of an item's reviews are the most credible."""

    methods: list[str] = Field(["consensus", "paper", "length"], min_length=1)
    """The methods that are trained and compared."""
    vectors: str | None = Field(None, min_length=1)
    """A GloVe or word2vec file for paper, bigru, cnn, nn, crh and mean. null uses the pipeline's
    own vectors. DVC does not watch the file's content."""

    def for_prediction(self) -> dict[str, Any]:
        """Nothing: a model carries the vectors that it was trained on."""
        return {}
