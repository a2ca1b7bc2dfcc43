"""The two classes that everything plugs into: a capability, and a method of delivering it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any, ClassVar

import pandas as pd
import pyarrow as pa

from crowdvoice.config.section import Section
from crowdvoice.core.errors import UserError, suggest
from crowdvoice.core.preparation import Unit
from crowdvoice.core.schema import ITEM_KEY
from crowdvoice.models.encoders.pretrained import Checkpoint
from crowdvoice.models.state import State
from crowdvoice.models.training.context import Context, Request

Predictor = Callable[[pd.DataFrame], pd.DataFrame]


class UnsuitableError(UserError):
    """A method cannot learn from these rows. In the pipeline, the other methods go on."""


class Method(ABC):
    """One way to deliver a capability. The defaults suit a method that learns nothing."""

    Settings: ClassVar[type[Section]] = Section

    def __init__(self, settings: Any) -> None:
        self.settings = settings

    def checkpoints(self) -> list[Checkpoint]:
        """The pretrained models that it needs besides the encoder, for `fetch models`."""
        return []

    def fit(  # noqa: B027
        self,
        labelled: pd.DataFrame,
        unlabelled: pd.DataFrame,
        context: Context,
        previous: "Method | None",
    ) -> None:
        """Learn everything that spans units.

        Args:
            labelled: training rows, with the capability's targets.
            unlabelled: more rows, without targets. Either table may be empty.
            previous: the serving champion if it is this method, for what must outlast retraining.
        """

    @abstractmethod
    def predict(self, reviews: pd.DataFrame, request: Request) -> pd.DataFrame:
        """Rows of the capability's schema. A unit's depend on the model and that unit alone."""

    def catch_up(self, reviews: pd.DataFrame, request: Request) -> bool:
        """Learn what cannot wait for a retraining from reviews that came since. True if it did."""
        return False

    def facts(self) -> dict[str, Any]:
        """What the manifest and the report say of the fitted model, as JSON values."""
        return {}

    def state(self) -> State:
        """All that `fit` learned, word vectors included."""
        return State()

    def restore(self, state: State) -> None:  # noqa: B027
        """The inverse of `state`."""


class SeededMethod(Method):
    """It learns nothing, and keeps the seed."""

    def fit(
        self,
        labelled: pd.DataFrame,
        unlabelled: pd.DataFrame,
        context: Context,
        previous: Method | None,
    ) -> None:
        self.seed = context.seed

    def state(self) -> State:
        return State(values={"seed": self.seed})

    def restore(self, state: State) -> None:
        self.seed = state.values["seed"]


class CapabilitySettings(Section):
    """A capability's section of params.yaml; subclasses add its options."""

    methods: list[str]
    champion: str | None = None
    """The method that serves, whatever the comparison says. null lets promotion choose."""

    def for_prediction(self) -> dict[str, Any]:
        """The options that can change what a given model predicts."""
        return self.model_dump(mode="json", exclude=set(CapabilitySettings.model_fields))


@dataclass(frozen=True)
class Measurement:
    """A method's figures on held-out rows.

    Attributes:
        score: what promotion compares; higher is better. With no references, a proxy.
        units: how many reviews or items it is the mean of.
        tolerance: a new model may score this much below the champion of its own method.
    """

    score: float
    figures: dict[str, float]
    units: int
    tolerance: float = 0


class Capability(ABC):
    """A question that the pipeline answers, and the methods that compete to answer it.

    Attributes:
        unit: what one prediction is made from: a review, or all the reviews of an item.
        columns: the prepared columns that `predict` sees.
        targets: further columns that only `fit`'s labelled rows and `measure` see.
        methods: name to "module:Class", best first by our benchmarks. Imported on first use.
        baseline: the trivial method that a winner must beat, and that serves when none does.
        needs: the capabilities whose output this one reads.
        uses: the capabilities whose methods it fits inside its own, so that it follows their code.
        reads_items: whether it gets the items table, and so answers for items with no reviews.
        joins_shares: whether a huge item may be scored in shares, which `joined` puts together.
        catches_up: whether its champion sees each refresh's new reviews, in `Method.catch_up`.
        measure_name: what `Measurement.score` is, for the leaderboard.
    """

    name: ClassVar[str]
    unit: ClassVar[Unit]
    columns: ClassVar[tuple[str, ...]]
    targets: ClassVar[tuple[str, ...]] = ()
    schema: ClassVar[pa.Schema]
    Settings: ClassVar[type[CapabilitySettings]]
    methods: ClassVar[Mapping[str, str]]
    baseline: ClassVar[str]
    needs: ClassVar[tuple[str, ...]] = ()
    uses: ClassVar[tuple[str, ...]] = ()
    reads_items: ClassVar[bool] = False
    joins_shares: ClassVar[bool] = False
    catches_up: ClassVar[bool] = False
    measure_name: ClassVar[str]

    @abstractmethod
    def measure(self, predict: Predictor, held_out: pd.DataFrame) -> Measurement: ...

    @abstractmethod
    def find_faults(self, reviews: pd.DataFrame, output: pd.DataFrame, options: Any) -> list[str]:
        """The promises that this output breaks. A method that breaks one is never promoted."""

    def has_references(self, held_out: pd.DataFrame) -> bool:
        """Whether these rows say what is right, so that the best score can choose a method."""
        return False

    def why_unsupported(self, reviews: pd.DataFrame, request: Request) -> str | None:
        """Why these rows cannot train this capability, if they cannot."""
        return None

    def most_reviews(self, options: Any) -> int | None:
        """Of a larger item, the pipeline gives it a sample of about this size."""
        return None

    def joined(self, shares: list[pd.DataFrame]) -> pd.DataFrame:
        """An item's rows, given what was predicted for each random share of its reviews."""
        return pd.concat(shares)

    def companions(self, earlier: pd.DataFrame) -> "pd.Series[str]":
        """The ids of the old reviews beside which these items' few new ones are scored.

        With none, the items keep their `earlier` rows until they have grown enough.
        """
        return pd.Series(dtype=str)

    def with_late(self, earlier: pd.DataFrame, provisional: pd.DataFrame) -> pd.DataFrame:
        """The items' rows, given what was predicted for their new reviews and the `companions`."""
        return earlier

    @property
    def unit_columns(self) -> list[str]:
        return ITEM_KEY if self.unit == "item" else ["review_id"]

    def require_method(self, name: str) -> None:
        if name not in self.methods:
            raise UserError(f"{self.name} has no method {name!r}. {suggest(name, self.methods)}")

    def method_class(self, name: str) -> type[Method]:
        self.require_method(name)
        found: type[Method] = resolve_name(self.methods[name])
        return found
