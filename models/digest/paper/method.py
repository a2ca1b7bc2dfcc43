"""TP-CCI as a digest method. torch is imported on use, so that reading settings stays quick."""

from typing import cast

import pandas as pd

from crowdvoice.models.digest.document import Document
from crowdvoice.models.digest.paper.senticnet import Lexicon, load_senticnet
from crowdvoice.models.digest.paper.settings import TpCciSettings
from crowdvoice.models.digest.sentence_vectors import VectorPicker
from crowdvoice.models.digest.settings import DigestSettings
from crowdvoice.models.digest.training_documents import training_documents
from crowdvoice.models.interface import Method
from crowdvoice.models.state import State
from crowdvoice.models.training.context import Context


class TpCci(VectorPicker):
    Settings = TpCciSettings

    def fit(
        self,
        labelled: pd.DataFrame,
        unlabelled: pd.DataFrame,
        context: Context,
        previous: Method | None,
    ) -> None:
        from crowdvoice.models.digest.paper.agent import Agent
        from crowdvoice.models.digest.paper.episodes import Environment
        from crowdvoice.models.digest.paper.training import learn_content, learn_intensity
        from crowdvoice.models.training.torch_support import reproducible

        super().fit(labelled, unlabelled, context, previous)
        self.lexicon = load_senticnet()
        options = cast(DigestSettings, context.request.options)
        documents = training_documents(pd.concat([labelled, unlabelled]), options)
        with reproducible(context) as device:
            env = Environment.of(documents, self.space, self.lexicon).to(device)
            agent = Agent(self.space.dimensions).to(device)
            if self.settings.phases != "second":
                learn_content(agent, env, self.settings, context)
            if self.settings.phases != "first":
                learn_intensity(agent, env, self.settings, context)
        self.agent = agent.cpu().eval()

    def pick(self, document: Document) -> list[int]:
        from crowdvoice.models.digest.paper.episodes import Environment
        from crowdvoice.models.training.torch_support import one_thread

        # One document at a time: in a batch, its neighbours would change the rounding.
        with one_thread():
            return self.agent.play(Environment.of([document], self.space, self.lexicon))[0].tolist()

    def state(self) -> State:
        from crowdvoice.models.training.torch_support import export_weights

        own = State(export_weights(self.agent, "agent."), {"lexicon": self.lexicon.by_stem})
        return super().state() | own

    def restore(self, state: State) -> None:
        from crowdvoice.models.digest.paper.agent import Agent
        from crowdvoice.models.training.torch_support import import_weights

        super().restore(state)
        self.lexicon = Lexicon(state.values["lexicon"])
        self.agent = Agent(self.space.dimensions).eval()
        import_weights(self.agent, state.arrays, "agent.")
