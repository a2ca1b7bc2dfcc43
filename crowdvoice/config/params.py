"""Reads params.yaml into validated settings. An unknown key is an error."""

import re
from dataclasses import dataclass
from itertools import permutations
from pathlib import Path
from typing import Any

from pydantic import Field, field_validator
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from crowdvoice.config.connections import Database, Destination, Inbox
from crowdvoice.config.operations import History, Retries, Schedules
from crowdvoice.config.section import Section, parse_section
from crowdvoice.config.sources import Source
from crowdvoice.config.stages import (
    CheckSettings,
    ClusterSettings,
    EmbedSettings,
    ReportSettings,
    SnapshotSettings,
    TrainingSettings,
)
from crowdvoice.core.errors import UserError, suggest
from crowdvoice.models.catalogue import CAPABILITIES
from crowdvoice.models.interface import Capability, CapabilitySettings


class PipelineSettings(Section):
    seed: int = Field(0, ge=0, lt=2**32)
    """The random seed of the word vectors and of every method."""
    encoder: str = Field("auto", min_length=1)
    """What the text is read with: best, fast, or auto to choose by the store's size. word2vec needs
    no download. It may also be the folder of a pretrained model."""
    sources: list[Source] = Field([])
    """The sites that each run crawls: a list of {spider: skytrax, urls: [...]}."""
    inboxes: list[Inbox] = Field([])
    """The folders whose new files each run imports: a list of {folder: inbox, domain: shop}."""
    databases: list[Database] = Field([])
    """The queries whose new rows each run imports: a list of {url: ..., query: ..., cursor: id}."""
    exports: list[Destination] = Field([])
    """The databases or folders that get the tables after each run: a list of {url: ...}."""
    checks: CheckSettings = CheckSettings()
    snapshot: SnapshotSettings = SnapshotSettings()
    embed: EmbedSettings = EmbedSettings()
    training: TrainingSettings = TrainingSettings()
    cluster: ClusterSettings = ClusterSettings()
    report: ReportSettings = ReportSettings()
    schedules: Schedules = Schedules()
    retries: Retries = Retries()
    history: History = History()

    @field_validator("inboxes")
    @classmethod
    def _refuse_overlap(cls, inboxes: list[Inbox]) -> list[Inbox]:
        for inner, outer in permutations((Path(each.folder) for each in inboxes), 2):
            if inner.is_relative_to(outer):
                raise ValueError(f"{inner} is also read as part of {outer}. Move one of them.")
        return inboxes


@dataclass(frozen=True)
class CapabilityChoices:
    """A capability's section: its own options, and a subsection for any of its methods."""

    options: CapabilitySettings
    methods: dict[str, Section]

    def chosen_method(self, capability: Capability) -> str:
        """Where none are compared: the champion, or else the best of those that are listed."""
        listed = (name for name in capability.methods if name in self.options.methods)
        return self.options.champion or next(listed)


@dataclass(frozen=True)
class Settings:
    pipeline: PipelineSettings
    capabilities: dict[str, CapabilityChoices]


def load_settings(path: Path) -> Settings:
    given = read_yaml(path)
    try:
        return parse_settings(given)
    except UserError as error:
        raise UserError(f"{path}: {error}") from None


def parse_settings(given: dict[str, Any]) -> Settings:
    _refuse_unknown(given, [*PipelineSettings.model_fields, *CAPABILITIES], "")
    # A heading with nothing under it reads as null.
    filled = {key: value for key, value in given.items() if value is not None}
    shared = {key: value for key, value in filled.items() if key not in CAPABILITIES}
    return Settings(
        parse_section(PipelineSettings, shared),
        {name: parse_choices(each, filled.get(name, {})) for name, each in CAPABILITIES.items()},
    )


def read_yaml(path: Path) -> dict[str, Any]:
    """With DVC's own parser, so that both read the same values."""
    try:
        content = YAML(typ="safe").load(path)
    except YAMLError as error:
        problem = getattr(error, "problem", None) or str(error).splitlines()[0]
        mark = getattr(error, "problem_mark", None)
        place = f", line {mark.line + 1}" if mark else ""
        if twice := re.match(r'found duplicate key "(.*?)"', problem):
            cure = "Move these lines into the earlier one"
            raise UserError(f"{path}{place}: `{twice[1]}` is given twice. {cure}.") from None
        raise UserError(f"{path}{place}: {problem}. Correct the YAML, and save as UTF-8.") from None
    if not isinstance(content, dict | None):
        raise UserError(f"{path} must hold `name: value` lines. Correct the YAML.")
    return content or {}


def parse_choices(capability: Capability, given: object) -> CapabilityChoices:
    name = capability.name
    if not isinstance(given, dict):
        raise UserError(f"{name}: needs indented `name: value` lines, not {given!r}.")
    _refuse_unknown(given, [*capability.Settings.model_fields, *capability.methods], f"{name}: ")
    own = {key: value for key, value in given.items() if key not in capability.methods}
    options = parse_section(capability.Settings, own, name)
    for method in filter(None, [*options.methods, options.champion]):
        capability.require_method(method)
    methods = {
        method: parse_section(capability.method_class(method).Settings, values, f"{name}.{method}")
        for method, values in given.items()
        if method in capability.methods and values is not None
    }
    return CapabilityChoices(options, methods)


def _refuse_unknown(given: dict[str, Any], known: list[str], where: str) -> None:
    for key in given:
        if key not in known:
            raise UserError(f"{where}unknown setting {key!r}. {suggest(str(key), known)}")
