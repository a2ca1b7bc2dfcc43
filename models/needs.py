"""The tables that a capability needs, made on the spot where there is no pipeline to make them."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from crowdvoice.core.parquet import to_frame
from crowdvoice.models.catalogue import CAPABILITIES
from crowdvoice.models.interface import Capability
from crowdvoice.models.model import Model, fit_model, separate_labelled
from crowdvoice.models.training.context import Context, StepBudget


def with_needs(
    capability: Capability,
    reviews: pd.DataFrame,
    context: Context,
    champions: Mapping[str, Model] | None = None,
) -> Context:
    """A need that has no champion gets its best method, with the default settings."""
    # A capability that may not see titles must not learn of them at second hand.
    rows = reviews if "title" in capability.columns else reviews.assign(title=None)
    upstream: dict[str, pd.DataFrame] = {}
    for need in map(CAPABILITIES.__getitem__, capability.needs):
        options = need.Settings.model_validate({})
        request = replace(context.request, options=options, upstream=dict(upstream))
        budget = StepBudget(context.budget.max_steps)
        model = (champions or {}).get(need.name) or fit_model(
            need,
            next(iter(need.methods)),
            *separate_labelled(need, rows),
            replace(context, request=request, budget=budget, progress=None),
        )
        upstream[need.name] = to_frame(model.predict(rows.drop_duplicates("review_id"), request))
    return replace(context, request=replace(context.request, upstream=upstream))
