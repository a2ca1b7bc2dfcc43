"""`make docs`: writes the reference of commands, functions and settings, and params.yaml."""

import inspect
import json
import re
from collections import defaultdict
from pathlib import Path
from typing import get_args

import typer

import crowdvoice
from crowdvoice.cli import flags
from crowdvoice.cli.app import app
from crowdvoice.config.params import PipelineSettings
from crowdvoice.config.params_file import render_params
from crowdvoice.config.section import Section
from crowdvoice.models.catalogue import CAPABILITIES
from crowdvoice.sample.sources import SAMPLE_SOURCES

CHECKOUT = Path(__file__).parents[2]
NOTICE = "<!-- `make docs` writes this page from the code. Edit the code, not the page. -->"
SHARED_OPTIONS = {"Model options": flags.model_flags, "Reading options": flags.reading_flags}
COMMANDS = """\
Every command also explains itself with `--help`. A `FILE` may be a file, a folder, an archive or
[an address](../connections.md), in any of [these formats](files.md#formats). A command that works
in a workspace takes the current folder, unless `-w` names another."""
FUNCTIONS = """\
These are the functions of `import crowdvoice`. [Using Python](../python.md) shows them at work."""
SETTINGS = """\
A workspace keeps every setting in `params.yaml`. A missing setting takes its default, and an
unknown name or a bad value is an error. Changing a setting reruns the stages that read it, and
those that follow them. `crowdvoice init` writes every section, so put an example from this manual
in place of the lines that are there.

A method's own settings go under its name in its capability's section, as in `digest.paper.rounds`.
A capability's baseline is always trained, whether or not `methods` lists it."""
ENVIRONMENT = """\
The telemetry of Prefect, DVC, Great Expectations and Hugging Face is off, unless your environment
turns it on."""
VARIABLES = {
    "CROWDVOICE_NOTIFY": "Where [notifications](../operations.md#monitoring) are sent.",
    "CROWDVOICE_HEARTBEAT": "The address that is called after each good run.",
    "CROWDVOICE_LANGUAGE_MODEL_KEY": "The key for the server in `themes.language_model`.",
    "CROWDVOICE_SALT": "The workspace's salt, for [a clone](../upkeep.md#history).",
    "PREFECT_API_URL": "The Prefect server that records the runs. Without it, a run uses the "
    "server of `serve`, or starts one on 127.0.0.1 for as long as it runs.",
    "PREFECT_HOME": "Prefect's database and profiles. The default is `.crowdvoice/prefect` in the "
    "workspace.",
    "OMP_WAIT_POLICY": "`crowdvoice run` sets it to `PASSIVE` unless you set it, because its "
    "stages run two at a time and share the cores.",
}


def generated_files():
    return {
        "docs/reference/commands.md": page("Commands", COMMANDS, *commands()),
        "docs/reference/functions.md": page("Functions", FUNCTIONS, *functions()),
        "docs/reference/settings.md": page("Settings", SETTINGS, *settings()),
        "params.yaml": render_params(SAMPLE_SOURCES),
    }


def page(title, *paragraphs):
    return "\n\n".join([f"# {title}", NOTICE, *filter(None, paragraphs)]) + "\n"


def table(header, rows):
    cells = [[" ".join(str(cell).split()).replace("|", r"\|") for cell in row] for row in rows]
    lines = [header, ["---"] * len(header), *cells]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines) if cells else ""


def commands():
    shared = {}
    for name, command in leaves("crowdvoice", typer.main.get_command(app)):
        arguments = [each.metavar for each in command.params if each.param_type_name == "argument"]
        options = {each.name: each for each in command.params if each.param_type_name == "option"}
        links = []
        for title, group in SHARED_OPTIONS.items():
            if set(names := inspect.signature(group).parameters) <= set(options):
                shared[title] = [options.pop(each) for each in names]
                links.append(f"the [{title.lower()}](#{title.lower().replace(' ', '-')})")
        yield f"## {name.removeprefix('crowdvoice ')}"
        yield f"`{' '.join([name, *arguments])}`"
        yield command.help
        yield option_table(options.values())
        yield f"It also takes {' and '.join(links)}." if links else ""
    for title, options in shared.items():
        yield from (f"## {title}", option_table(options))


def leaves(name, command):
    for word, inner in getattr(command, "commands", {}).items():
        yield from leaves(f"{name} {word}", inner)
    if not hasattr(command, "commands") and not command.hidden:
        yield name, command


def option_table(options):
    def row(option):
        usage = " ".join(filter(None, [", ".join(option.opts), option.metavar]))
        has_default = option.default is not None and option.default is not False
        default = f"`{option.default}`" if has_default else ""
        return f"`{usage}`", "required" if option.required else default, option.help

    return table(["Option", "Default", "Meaning"], map(row, options))


def functions():
    for name in crowdvoice.__all__:
        if not inspect.isfunction(function := getattr(crowdvoice, name)):
            continue
        own = inspect.signature(function).parameters.values()
        signature = inspect.Signature([each.replace(annotation=each.empty) for each in own])
        summary, *parts = re.split(r"\n\n(Args|Raises):\n", inspect.getdoc(function))
        yield from (f"## {name}", f"`crowdvoice.{name}{signature}`", summary)
        for kind, text in zip(parts[::2], parts[1::2], strict=True):
            entries = re.findall(r"^    (\S+): (.*(?:\n {8}.*)*)", text, re.M)
            header = ["Argument", "Meaning"] if kind == "Args" else ["It raises", "When"]
            yield table(header, [(f"`{key}`", x[0].upper() + x[1:]) for key, x in entries])


def settings():
    fields = PipelineSettings.model_fields
    kinds = {name: section_of(field) for name, field in fields.items()}
    yield setting_table({name: fields[name] for name, kind in kinds.items() if not kind})
    for name, kind in kinds.items():
        if kind:
            is_list = fields[name].default == []
            yield f"## {name}"
            yield f"{fields[name].description} Each entry takes these." if is_list else kind.__doc__
            yield setting_table(kind.model_fields)
    for name, capability in CAPABILITIES.items():
        yield from (f"## {name}", capability.Settings.__doc__)
        yield setting_table(capability.Settings.model_fields)
        users = defaultdict(list)
        for method in capability.methods:
            users[capability.method_class(method).Settings].append(f"`{method}`")
        for kind, methods in users.items():
            if kind.model_fields:
                yield from (f"Under {', '.join(methods)}:", setting_table(kind.model_fields))
    yield "## Environment variables"
    yield table(["Variable", "Meaning"], [(f"`{name}`", text) for name, text in VARIABLES.items()])
    yield ENVIRONMENT


def section_of(field):
    kinds = get_args(field.annotation) or [field.annotation]
    return next((x for x in kinds if inspect.isclass(x) and issubclass(x, Section)), None)


def setting_table(fields):
    return table(["Setting", "Default", "Meaning"], setting_rows(fields, ""))


def setting_rows(fields, prefix):
    for name, field in fields.items():
        if isinstance(field.default, Section):
            yield from setting_rows(type(field.default).model_fields, f"{name}.")
        else:
            default = "required" if field.is_required() else f"`{json.dumps(field.default)}`"
            yield f"`{prefix}{name}`", default, field.description


if __name__ == "__main__":
    for path, text in generated_files().items():
        (CHECKOUT / path).write_text(text, encoding="utf-8")
