"""A fitted method, as stages and commands handle it: it sees only its capability's columns."""

from dataclasses import dataclass

import pandas as pd
import pyarrow as pa

from crowdvoice.config.section import Section
from crowdvoice.core.parquet import to_table
from crowdvoice.models.interface import Capability, Method
from crowdvoice.models.training.context import Context, Request


@dataclass(frozen=True)
class Model:
    capability: Capability
    method_name: str
    method: Method
    steps: int
    cut_short: bool
    encoder: str
    domains: list[str]

    def predict(self, reviews: pd.DataFrame, request: Request) -> pa.Table:
        """The capability's table, sorted by unit."""
        schema = self.capability.schema
        if reviews.empty and request.items.empty:
            return schema.empty_table()
        output = self.method.predict(reviews[list(self.capability.columns)], request)
        return sort_by_unit(to_table(output, schema), self.capability)

    def catch_up(self, reviews: pd.DataFrame, request: Request) -> bool:
        columns = list(self.capability.columns)
        return not reviews.empty and self.method.catch_up(reviews[columns], request)


def fit_model(
    capability: Capability,
    method_name: str,
    labelled: pd.DataFrame,
    unlabelled: pd.DataFrame,
    context: Context,
    settings: Section | None = None,
    previous: Model | None = None,
) -> Model:
    kind = capability.method_class(method_name)
    method = kind(settings or kind.Settings())
    method.fit(
        labelled[[*capability.columns, *capability.targets]],
        unlabelled[list(capability.columns)],
        context,
        previous.method if previous and previous.method_name == method_name else None,
    )
    budget, domains = context.budget, sorted({*labelled["domain"], *unlabelled["domain"]})
    return Model(
        capability, method_name, method, budget.taken, budget.cut_short, context.encoder, domains
    )


def separate_labelled(
    capability: Capability, rows: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows that have one of the capability's targets, and the rest."""
    has_target = rows[list(capability.targets)].notna().any(axis=1)
    return rows[has_target], rows[~has_target]


def sort_by_unit(output: pa.Table, capability: Capability) -> pa.Table:
    """A stable sort, so a unit's rows keep the order that its method gave them."""
    return output.sort_by([(name, "ascending") for name in capability.unit_columns])
