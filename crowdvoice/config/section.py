"""The base of every group of settings, and the message for a mistake in one."""

from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from crowdvoice.core.errors import UserError, suggest


class Section(BaseModel):
    """A group of settings. A field's docstring is its comment in params.yaml."""

    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        if isinstance(given, dict):
            for key in given:
                if key not in cls.model_fields:
                    cure = suggest(str(key), cls.model_fields)
                    raise ValueError(f"unknown setting {key!r}. {cure}")
        return given


SectionT = TypeVar("SectionT", bound=Section)


def parse_section(kind: type[SectionT], given: object, where: str = "") -> SectionT:
    """Validate settings; `where` is the dotted path to them, for the message."""
    try:
        return kind.model_validate(given)
    except ValidationError as error:
        first = error.errors()[0]
        path = ".".join(str(step) for step in (where, *first["loc"]) if step != "")
        if first["type"] == "value_error":
            problem = str(first["ctx"]["error"])
        elif first["type"] == "missing":
            problem = "is required. Add it."
        else:
            problem = f"{first['msg']}, not {first['input']!r}."
        raise UserError(f"{path}: {problem}" if path else problem) from None
