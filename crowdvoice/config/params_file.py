"""Writes params.yaml from the settings' own fields, so that its comments cannot go out of date."""

import json
from collections.abc import Iterator, Sequence
from io import StringIO
from pathlib import Path

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from crowdvoice.config.params import PipelineSettings, read_yaml
from crowdvoice.config.section import Section
from crowdvoice.config.sources import Source
from crowdvoice.core.files import write_text
from crowdvoice.models.catalogue import CAPABILITIES

INDENT = "  "
# Lines that format 1 wrote into every params.yaml, with what they would be today.
RENEWED_DEFAULTS = {
    '  methods: ["subjects", "nouns"]\n': '  methods: ["points"]\n',
    "  min_confidence: 0.6\n": "  min_confidence: 0.4\n",
    '  period: "month"\n': '  period: "auto"\n',
}


def render_params(sources: Sequence[Source] = ()) -> str:
    """The settings at their defaults, each under its comment. Only listed methods have theirs."""
    return "\n".join(_sections(sources).values())


def add_missing_sections(path: Path) -> None:
    """DVC refuses to run without a section that a stage lists, such as a later release's."""
    given = read_yaml(path)
    if missing := [text for name, text in _sections(()).items() if name not in given]:
        write_text(path, "\n".join([_open_ended(path) if given else "", *missing]))


def renew_released_defaults(path: Path) -> None:
    """In a file of format 1, which has no `opinions`, unless its themes' methods were changed."""
    lines = path.read_text(encoding="utf-8").splitlines(keepends=True)
    if "opinions" not in read_yaml(path) and next(iter(RENEWED_DEFAULTS)) in lines:
        write_text(path, "".join(RENEWED_DEFAULTS.get(line, line) for line in lines))


def _open_ended(path: Path) -> str:
    """The file, so that lines can follow. One that is JSON, for instance, must be written anew."""
    text = path.read_text(encoding="utf-8")
    try:
        YAML(typ="safe").load(f"{text}\n_more: 1\n")
    except YAMLError:
        yaml = YAML()
        yaml.preserve_quotes = True
        content, rewritten = yaml.load(path), StringIO()
        content.fa.set_block_style()
        yaml.dump(content, rewritten)
        return rewritten.getvalue()
    return text


def _sections(sources: Sequence[Source]) -> dict[str, str]:
    defaults = PipelineSettings(sources=list(sources))
    sections = {name: list(_field(defaults, name, "")) for name in PipelineSettings.model_fields}
    for name, capability in CAPABILITIES.items():
        options = capability.Settings.model_validate({})
        sections[name] = list(_section(name, options, ""))
        for method in options.methods:
            if (kind := capability.method_class(method).Settings).model_fields:
                sections[name] += _section(method, kind(), INDENT)
    return {name: "\n".join(lines) + "\n" for name, lines in sections.items()}


def _section(name: str, section: Section, indent: str) -> Iterator[str]:
    yield f"{indent}# {section.__doc__}"
    yield f"{indent}{name}:"
    for field in type(section).model_fields:
        yield from _field(section, field, indent + INDENT)


def _field(section: Section, name: str, indent: str) -> Iterator[str]:
    value = getattr(section, name)
    if isinstance(value, Section):
        yield from _section(name, value, indent)
        return
    comment = type(section).model_fields[name].description
    yield from (f"{indent}# {line}" for line in str(comment).splitlines())
    if value and isinstance(value, list) and isinstance(value[0], Section):
        yield f"{indent}{name}:"
        for entry in value:
            given = entry.model_dump(mode="json", exclude_defaults=True)
            for number, (key, part) in enumerate(given.items()):
                head = f"{indent}{INDENT}{' ' if number else '-'} {key}:"
                if isinstance(part, list):
                    yield head
                    yield from (f"{indent}{3 * INDENT}- {json.dumps(each)}" for each in part)
                else:
                    yield f"{head} {json.dumps(part)}"
    else:
        # JSON is YAML.
        yield f"{indent}{name}: {json.dumps(value)}"
