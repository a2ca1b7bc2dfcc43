"""The paper's network without its attention gates."""

from crowdvoice.models.headline.paper.method import Seq2Seq


class PlainMixture(Seq2Seq):
    """MMoE (Ma and others, 2018): each task mixes all experts by a softmax of the input."""

    architectures = ("mixture",)


class SingleTasks(Seq2Seq):
    """Two networks that share nothing."""

    architectures = ("summary", "sentiment")
