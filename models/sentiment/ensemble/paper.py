"""The objective as published. Entropy is concave, so its best weights lie at a corner."""

from functools import partial

from crowdvoice.models.sentiment.ensemble.annealing import anneal, consensus
from crowdvoice.models.sentiment.ensemble.base import Ensemble, Target
from crowdvoice.models.state import Array


class Consistency(Ensemble):
    def weigh(self, target: Target) -> Array:
        return anneal(partial(consensus, target.probabilities), len(target.sources), target.seed)
