"""The pretrained models that a run may ask for, so that they can be fetched before it."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from crowdvoice.config.params import Settings
from crowdvoice.core.files import read_json
from crowdvoice.core.language import SUPPORTED_LANGUAGES
from crowdvoice.core.workspace import Workspace
from crowdvoice.models.catalogue import CAPABILITIES
from crowdvoice.models.encoders.encoder import AUTO, BEST, FAST, WORD2VEC, pretrained
from crowdvoice.models.encoders.pretrained import Checkpoint
from crowdvoice.models.persistence import VALUES
from crowdvoice.tasks.storage.registry import Registry


def wanted_by_settings(settings: Settings) -> Iterator[Checkpoint]:
    """For every language, since the next review may be the first in its own."""
    encoder, teacher = settings.pipeline.encoder, settings.pipeline.embed.teacher
    # None stands for the pinned models.
    folders: dict[str, list[str | None]] = {
        AUTO: [None, teacher],
        BEST: [None],
        FAST: [teacher],
        WORD2VEC: [],
    }
    for folder in folders.get(encoder, [encoder]):
        yield from (pretrained(folder, language).checkpoint for language in SUPPORTED_LANGUAGES)
    for name, choices in settings.capabilities.items():
        for method in filter(None, [*choices.options.methods, choices.options.champion]):
            kind = CAPABILITIES[name].method_class(method)
            yield from kind(choices.methods.get(method) or kind.Settings()).checkpoints()


def wanted_by_champions(workspace: Workspace) -> Iterator[Checkpoint]:
    """A champion may be older than the settings, and reads with what it was trained with."""
    for name in CAPABILITIES:
        if folder := Registry(workspace, name).champion_folder():
            named = _named_in(read_json(folder / VALUES))
            yield from (each for each in named if not Path(each.name).is_absolute())


def _named_in(values: dict[str, Any]) -> Iterator[Checkpoint]:
    if values.keys() == {"name", "revision", "prefix"}:
        yield Checkpoint(**values)
    for each in values.values():
        if isinstance(each, dict):
            yield from _named_in(each)
