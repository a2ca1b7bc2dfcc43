"""The flags that several commands share. A group's function turns its flags into API keywords."""

from collections.abc import Callable
from functools import wraps
from inspect import Signature, signature
from pathlib import Path
from typing import Annotated, Any

import typer

from crowdvoice.core.errors import UserError

Command = Callable[..., None]

# Strings, since a Path would spoil an address such as s3://bucket.
FilesArgument = Annotated[list[str], typer.Argument(metavar="FILE...")]
OptionalFilesArgument = Annotated[list[str] | None, typer.Argument(metavar="FILE...")]
ItemsOption = Annotated[
    list[Path] | None,
    typer.Option(metavar="FILE", help="A list of items: item_id, singer, song, grade. Repeatable."),
]
EncoderOption = Annotated[
    str | None,
    typer.Option(metavar="E", help="What reads the text: auto, best, fast, word2vec or a folder."),
]
ThemesOption = Annotated[
    Path | None,
    typer.Option(metavar="F", help="A YAML file that renames, merges, hides or adds points."),
]
DeviceOption = Annotated[
    str, typer.Option(metavar="D", help="cpu, cuda, or auto for a GPU if there is one.")
]
SeedOption = Annotated[int, typer.Option(metavar="N", help="The random seed of all training.")]


def with_flags(*groups: Callable[..., dict[str, Any]]) -> Callable[[Command], Command]:
    """Add each group's parameters to a command's flags. Its `**` parameter gets their results."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**given: Any) -> None:
            for group in groups:
                given |= group(**{name: given.pop(name) for name in signature(group).parameters})
            command(**given)

        flags = [flag for f in (command, *groups) for flag in signature(f).parameters.values()]
        named = [flag for flag in flags if flag.kind is not flag.VAR_KEYWORD]
        run.__signature__ = Signature(named)  # type: ignore[attr-defined]
        return run

    return decorate


def reading_flags(
    domain: Annotated[
        str | None, typer.Option(metavar="NAME", help="The domain of every row.")
    ] = None,
    item: Annotated[
        str | None, typer.Option(metavar="ID", help="The item that every row is about.")
    ] = None,
    maps: Annotated[
        list[str] | None,
        typer.Option(
            "--map",
            metavar="FIELD=COLUMN",
            help="Take a field from a column: text=Body. Repeatable, and text may have several.",
        ),
    ] = None,
    rating_max: Annotated[
        float | None, typer.Option(metavar="N", help="The top of the rating scale.")
    ] = None,
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="The encoding, if it is guessed wrong.")
    ] = None,
    date_order: Annotated[
        str | None, typer.Option(metavar="day|month", help="Which comes first in 01/02/2024.")
    ] = None,
    keep: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="Keep a column that looks personal. Repeatable."),
    ] = None,
) -> dict[str, Any]:
    mapping: dict[str, Any] = {}
    for pair in maps or []:
        field, equals, column = (part.strip() for part in pair.partition("="))
        if not equals:
            raise UserError(f"--map {pair} has no '='. Write FIELD=COLUMN, as in --map text=Body.")
        if field == "text":
            mapping.setdefault(field, []).append(column)
        elif mapping.setdefault(field, column) != column:
            raise UserError(f"--map gives {field} two columns. Keep one.")
    return {
        "domain": domain,
        "item": item,
        "mapping": mapping,
        "rating_max": rating_max,
        "encoding": encoding,
        "date_order": date_order,
        "keep": keep or (),
    }


def model_flags(
    method: Annotated[
        str | None,
        typer.Option(metavar="M", help="A method, such as `paper`; by default our best."),
    ] = None,
    train: Annotated[
        list[str] | None, typer.Option(metavar="FILE", help="Learn from this file too. Repeatable.")
    ] = None,
    workspace: Annotated[
        Path | None,
        typer.Option("--workspace", "-w", metavar="DIR", help="Use this workspace's champion."),
    ] = None,
    seed: SeedOption = 0,
    device: DeviceOption = "auto",
) -> dict[str, Any]:
    chosen = {"method": method, "train": train or None, "workspace": workspace}
    return chosen | {"seed": seed, "device": device}
