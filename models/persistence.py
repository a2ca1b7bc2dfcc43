"""Saves and loads models as safetensors and JSON. Nothing is ever pickled."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file, save

from crowdvoice.config.section import parse_section
from crowdvoice.core.errors import CrowdvoiceError
from crowdvoice.core.files import read_json, write_json
from crowdvoice.core.hashing import hash_files
from crowdvoice.core.text import TOKENISER_VERSION
from crowdvoice.models.catalogue import find_capability
from crowdvoice.models.model import Model
from crowdvoice.models.state import State

ARRAYS, VALUES, CARD = "arrays.safetensors", "values.json", "model.json"


class OutdatedModelError(CrowdvoiceError):
    """A model whose words would not match the tokens that it is given."""


def save_state(state: State, folder: Path) -> None:
    write_json(folder / VALUES, state.values)
    # safetensors writes an array's memory as it lies, whatever its strides.
    arrays = {name: np.ascontiguousarray(array) for name, array in state.arrays.items()}
    (folder / ARRAYS).write_bytes(save(arrays))


def load_state(folder: Path) -> State:
    values = read_json(folder / VALUES)
    return State(load_file(folder / ARRAYS), values)


def save_model(model: Model, folder: Path) -> None:
    save_state(model.method.state(), folder)
    card = {
        "capability": model.capability.name,
        "method": model.method_name,
        "settings": model.method.settings.model_dump(mode="json"),
        "facts": model.method.facts(),
        "steps": model.steps,
        "cut_short": model.cut_short,
        "encoder": model.encoder,
        "domains": model.domains,
        "tokeniser_version": TOKENISER_VERSION,
    }
    write_json(folder / CARD, card)


def read_card(folder: Path) -> dict[str, Any]:
    """What a saved model is, without loading it."""
    return read_json(folder / CARD)


@dataclass(frozen=True)
class SavedModel:
    """A model's files, read but not yet restored."""

    folder: Path
    card: dict[str, Any]
    state: State

    @classmethod
    def read(cls, folder: Path) -> "SavedModel":
        card = read_card(folder)
        if card["tokeniser_version"] != TOKENISER_VERSION:
            raise OutdatedModelError(
                f"The model {folder.name} was trained on the tokens of another release. "
                "`crowdvoice run` replaces it."
            )
        return cls(folder, card, load_state(folder))

    def restored(self) -> Model:
        card, capability = self.card, find_capability(self.card["capability"])
        kind = capability.method_class(card["method"])
        method = kind(parse_section(kind.Settings, card["settings"], str(self.folder / CARD)))
        method.restore(self.state)
        training = {name: card[name] for name in ("steps", "cut_short", "encoder", "domains")}
        return Model(capability, card["method"], method, **training)


def load_model(folder: Path) -> Model:
    return SavedModel.read(folder).restored()


def model_id(folder: Path) -> str:
    """The same for two models that are the same."""
    return f"{read_card(folder)['method']}-{hash_files(folder / n for n in (CARD, VALUES, ARRAYS))}"
