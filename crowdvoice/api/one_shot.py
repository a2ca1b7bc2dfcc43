"""What the capability commands share: a model from a workspace or from files, and no pipeline."""

import logging
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd
import pyarrow as pa

from crowdvoice.api.fitter import Fitter
from crowdvoice.api.importing import Files
from crowdvoice.api.one_shot_files import FileReader, Training
from crowdvoice.config.params import load_settings
from crowdvoice.config.section import Section, parse_section
from crowdvoice.core.errors import UserError
from crowdvoice.core.parquet import to_frame
from crowdvoice.core.preparation import prepare_reviews
from crowdvoice.core.workspace import PathLike, Workspace
from crowdvoice.models.catalogue import CAPABILITIES
from crowdvoice.models.encoders.encoder import WORD2VEC
from crowdvoice.models.interface import Capability
from crowdvoice.models.model import Model, separate_labelled
from crowdvoice.models.needs import with_needs
from crowdvoice.models.persistence import load_model
from crowdvoice.models.training.context import Request
from crowdvoice.report.analysed import count_analysed
from crowdvoice.tasks.storage.registry import Registry

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Answer:
    """The capability's table, the model that made it, and FILE's rows as read and as prepared."""

    table: pa.Table
    model: Model
    rows: pd.DataFrame
    reviews: pd.DataFrame

    def by_input_row(self, with_text: bool, why_null: str) -> pd.DataFrame:
        """For a capability with a row a review. A row that was not analysed has nulls."""
        answers = to_frame(self.table)
        result = self.rows[["review_id"]].merge(answers, how="left")
        if with_text:
            result["text"] = self.rows["text"]
        is_null = self.reviews["review_id"].isin(
            answers.loc[answers["sentiment"].isna(), "review_id"]
        )
        reasons = pd.Series(why_null, self.reviews.index).where(is_null)
        result.attrs.update(
            count_analysed(self.reviews, len(self.rows), reasons), method=self.model.method_name
        )
        return result


class OneShot:
    """A workspace's champion, or else a method to fit. It checks the flags before a file is read.

    `options` override the workspace's or the defaults.
    """

    def __init__(
        self,
        name: str,
        options: Mapping[str, Any],
        method: str | None,
        train: Training | None,
        workspace: PathLike | None,
        seed: int,
        device: str,
        encoder: PathLike | None = None,
        method_settings: Section | None = None,
    ) -> None:
        if workspace is not None and (method or encoder or train is not None):
            raise UserError(
                "A workspace's champion is trained already. Drop -w, or the flags that train one: "
                "--method, --encoder and --train."
            )
        self.capability = capability = CAPABILITIES[name]
        if method:
            capability.require_method(method)
        self._method, self._train, self._fitter = method, train, Fitter(seed, encoder, device)
        self._method_settings = method_settings
        opened = None if workspace is None else Workspace.open(workspace)
        base = load_settings(opened.params).capabilities[name] if opened else None
        given = {**(base.options.model_dump() if base else {}), **options}
        settings = parse_section(capability.Settings, given)
        self.request = self._fitter.request(settings, {})
        self._champion = _champion(opened, capability) if opened else None
        self._need_champions = _champions_of(opened, capability.needs) if opened else {}
        # A rival's needs, and a digest's, are met with no download unless an encoder is named.
        is_ours = method in (None, next(iter(capability.methods))) and capability.unit == "review"
        usual = self._champion.encoder if self._champion else None
        self._need_fitter = Fitter(seed, encoder or (usual if is_ours else WORD2VEC), device)

    def answer(self, files: Files, reading: Mapping[str, Any]) -> Answer:
        is_blind = bool(self.capability.targets)
        rows, training = FileReader(reading, self._train).read(files, blind=is_blind)
        reviews = prepared(rows)
        model, request = self.model(training, reviews, self.request)
        return Answer(model.predict(reviews, request), model, rows, reviews)

    def model(
        self, training: pd.DataFrame, reviews: pd.DataFrame, request: Request
    ) -> tuple[Model, Request]:
        """With the request to predict by. `training` is as it was read; `reviews` are prepared."""
        taught = reviews[:0] if self._train is None else prepared(training, "No row of --train")
        sides = _sides(self.capability, taught, reviews)
        context = self._need_fitter.context(rows := pd.concat(sides), request)
        request = with_needs(self.capability, rows, context, self._need_champions).request
        model = self._champion or self._fitter.fit(
            self.capability, self._method, *sides, request, self._method_settings
        )
        model.catch_up(reviews[~reviews["domain"].isin(model.domains)], request)
        return model, request


def _sides(
    capability: Capability, training: pd.DataFrame, reviews: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The labelled rows and the rest, FILE's among them."""
    taught = set(separate_labelled(capability, training)[0]["domain"])
    if capability.targets and len(training) and not taught:
        log.warning("No row of --train has a %s.", " or ".join(capability.targets))
    # FILE may be happier than the labelled rows of its domain, so it is adapted to as a new one.
    apart = {name: f"{name} (training)" for name in taught & set(reviews["domain"])}
    renamed = training.assign(domain=training["domain"].replace(apart))
    labelled, unlabelled = separate_labelled(capability, renamed)
    return labelled, pd.concat([unlabelled, reviews], ignore_index=True)


def _champion(workspace: Workspace, capability: Capability) -> Model:
    folder = Registry(workspace, capability.name).serving_folder()
    if folder is None:
        raise UserError(
            f"{workspace.root} has no {capability.name} champion yet. Run `crowdvoice run` there."
        )
    return load_model(folder)


def _champions_of(workspace: Workspace, names: Iterable[str]) -> dict[str, Model]:
    folders = {name: Registry(workspace, name).serving_folder() for name in names}
    return {name: load_model(folder) for name, folder in folders.items() if folder}


def prepared(rows: pd.DataFrame, none: str = "No row") -> pd.DataFrame:
    reviews = prepare_reviews(rows)
    if reviews.empty:
        raise UserError(f"{none} has any text. Name the column that has it: --map text=COLUMN.")
    return reviews
