"""The `themes` section of params.yaml."""

from itertools import chain
from typing import Annotated, Self
from urllib.parse import urlsplit

from pydantic import Field, model_validator

from crowdvoice.config.section import Section
from crowdvoice.models.interface import CapabilitySettings

KEY_VARIABLE = "CROWDVOICE_LANGUAGE_MODEL_KEY"

Words = Annotated[str, Field(pattern=r"\w")]


class LanguageModel(Section):
    """A language model of your own, which proposes names and merges. Quotes are sent to it."""

    address: str | None = None
    """An OpenAI-compatible address, such as http://127.0.0.1:8080/v1. With null, none is used."""
    model: str = Field("default", min_length=1)
    """The model's name on that server. A key goes in CROWDVOICE_LANGUAGE_MODEL_KEY."""

    @model_validator(mode="after")
    def _require_a_plain_address(self) -> Self:
        parts = urlsplit("http://unused" if self.address is None else self.address)
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise ValueError("the address must start with http:// or https://.")
        if parts.username or parts.query:
            raise ValueError(f"the address must hold no secret. Put the key in {KEY_VARIABLE}.")
        return self


class ThemeSettings(CapabilitySettings):
    """The points that reviews make, and their themes. Refer to either by its id or its name."""

    methods: list[str] = Field(["points"], min_length=1)
    """The methods that are trained and compared."""
    count: int = Field(30, ge=1)
    """The most themes that are found in a domain, besides your seeds. The smaller ones join a
    larger one, or the theme "other". It does not limit the points."""
    min_confidence: float = Field(0.4, ge=0, le=1)
    """A mention less likely than this to be praise or a complaint is left out. 0 keeps all."""
    names: dict[str, Words] = Field({})
    """Your names for themes and points, as in {price: value for money}."""
    merge: dict[str, list[str]] = Field({})
    """Themes or points that join another, as in {battery life: [charging]}."""
    hide: list[str] = Field([])
    """The themes and points that are left out."""
    add: list[Words] = Field([])
    """Complaints or requests to count as points, each in a sentence: [The app logs me out]."""
    add_praise: list[Words] = Field([])
    """Praise to count as points, each in a sentence: [Children like it]."""
    seeds: dict[Words, Annotated[list[Words], Field(min_length=1)]] = Field({})
    """Your own themes and the words that raise them, as in {pets: [dog, cat, guide dog]}."""
    language_model: LanguageModel = LanguageModel()

    def references(self) -> set[str]:
        """All that they call a theme or a point."""
        return {*self.names, *self.hide, *self.merge, *chain(*self.merge.values())}

    def described(self) -> dict[str, bool]:
        """For each point that the user added, whether it is praise."""
        return dict.fromkeys(self.add, False) | dict.fromkeys(self.add_praise, True)
