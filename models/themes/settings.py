"""The `themes` section of params.yaml."""

from typing import Annotated

from pydantic import Field

from crowdvoice.models.interface import CapabilitySettings

Words = Annotated[str, Field(pattern=r"\w")]


class ThemeSettings(CapabilitySettings):
    """What reviews talk about. Refer to a theme by its id, or by its name for every domain."""

    methods: list[str] = Field(["subjects", "nouns"], min_length=1)
    """The methods that are trained and compared."""
    count: int = Field(30, ge=1)
    """The most themes that are found in a domain. Your seeds come on top."""
    min_confidence: float = Field(0.4, ge=0, le=1)
    """A mention less likely than this to be an opinion on its theme is left out. 0 keeps all."""
    names: dict[str, Words] = Field({})
    """Your names for themes, as in {price: value for money}."""
    merge: dict[str, list[str]] = Field({})
    """Themes that join another, as in {battery life: [charging]}."""
    hide: list[str] = Field([])
    """Themes that are left out."""
    seeds: dict[Words, Annotated[list[Words], Field(min_length=1)]] = Field({})
    """Your own themes and the words that raise them, as in {pets: [dog, cat, guide dog]}."""
