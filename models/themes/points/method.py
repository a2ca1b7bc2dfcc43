"""Our method. docs/methods/points.md gives its steps."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any, cast

import numpy as np
import pandas as pd

from crowdvoice.core.language import READS_ANY_LANGUAGE
from crowdvoice.core.progress import track
from crowdvoice.models.encoders.word_vectors import unit
from crowdvoice.models.interface import Method
from crowdvoice.models.state import Array, State
from crowdvoice.models.themes.labels import theme_id, warn_of_unknown
from crowdvoice.models.themes.meanings.encoder import choose_encoder, meanings_of, restore_encoder
from crowdvoice.models.themes.points import discovery, gathering, grouping
from crowdvoice.models.themes.points.baseline import Baseline
from crowdvoice.models.themes.points.catalogue import Catalogue
from crowdvoice.models.themes.points.corrections import Layout
from crowdvoice.models.themes.points.language_model import review_points
from crowdvoice.models.themes.points.mentions import mentions_of
from crowdvoice.models.themes.points.naming import Encode
from crowdvoice.models.themes.points.opinions import Sample, opinions_of
from crowdvoice.models.themes.points.placing import as_named
from crowdvoice.models.themes.settings import ThemeSettings
from crowdvoice.models.training.context import Context, Request
from crowdvoice.models.training.rows import in_batches

# A domain's points are found in this many of its reviews, which its items supply in turns.
MAX_REVIEWS = 15_000
# A problem that has only just begun is too rare among those, so the latest get a second look.
LATEST_REVIEWS = 300
# Many people write "Too many ads" in the very same words. So many of one text take part.
MOST_COPIES = 10
# Points are found among the opinions that are this sure, whatever `min_confidence` says.
CONFIDENCE_TO_FIND = 0.4


class Points(Method):
    def __init__(self, settings: Any) -> None:
        super().__init__(settings)
        # By domain and settings. A store is scored in many calls, and each needs the same layouts.
        self._layouts: dict[tuple[str, str], Layout] = {}

    def fit(
        self,
        labelled: pd.DataFrame,
        unlabelled: pd.DataFrame,
        context: Context,
        previous: Method | None,
    ) -> None:
        request, old = context.request, previous if isinstance(previous, Points) else None
        parts = dict(_by_domain(unlabelled))
        opinions = {name: opinions_of(x, request, CONFIDENCE_TO_FIND) for name, x in parts.items()}
        # The domains take turns, since a student is taught on the first of these.
        texts = pd.concat(each["text"] for each in opinions.values()).sort_index(kind="stable")
        self.encoder = choose_encoder(texts.unique().tolist(), context)
        encode = self._encode(request)
        self.domains: dict[str, Catalogue] = {}
        for name, reviews in parts.items():
            meanings = encode(opinions[name]["text"])
            sample = Sample.of(reviews, opinions[name], meanings, self.encoder.knows_negation)
            every = unlabelled[unlabelled["domain"] == name]
            if old and name in old.domains:
                carried = old._carry_over(name, sample, request)
                found = discovery.rediscover(*carried, sample, every, encode)
            else:
                found = discovery.discover(sample, encode)
            found = replace(found, baseline=Baseline.of(sample))
            dated = every.dropna(subset="posted_at")
            if len(dated) > 2 * LATEST_REVIEWS:
                found = self._with_outbreaks(found, dated, request)
            self.domains[name] = review_points(found, sample, encode, request)

    def catch_up(self, reviews: pd.DataFrame, request: Request) -> bool:
        before, self.domains, self._layouts = self.domains, dict(self.domains), {}
        for name, recent in _by_domain(reviews):
            sample, encode = self._sample(recent, request), self._encode(request)
            if name in before:
                known = self._with_outbreaks(before[name], recent, request)
                self.domains[name] = discovery.catch_up(known, sample, encode)
            else:
                found = discovery.discover(sample, encode)
                self.domains[name] = replace(found, baseline=Baseline.of(sample))
        return any(each is not before.get(name) for name, each in self.domains.items())

    def predict(self, reviews: pd.DataFrame, request: Request) -> pd.DataFrame:
        options = cast(ThemeSettings, request.options)
        layouts = {name: self._layout(name, request) for name in reviews["domain"].unique()}
        if options.references():
            every = (self._layout(name, request) for name in self.domains | layouts)
            warn_of_unknown((x for each in every for x in each.references), options)
        batches = track(in_batches(reviews), "themes")
        found = [mentions_of(each, layouts, self.encoder, request) for each in batches]
        return pd.concat(found, ignore_index=True)

    def facts(self) -> dict[str, Any]:
        names = ((domain, x) for domain, each in self.domains.items() for x in each.themes.names)
        return {
            "themes": {theme_id(domain, name): name for domain, name in names},
            "points": sum(not x.is_hollow for each in self.domains.values() for x in each.points),
            READS_ANY_LANGUAGE: True,
        }

    def state(self) -> State:
        state = State(values={"domains": list(self.domains)}) | self.encoder.state().under(
            "encoder"
        )
        for at, each in enumerate(self.domains.values()):
            state |= each.state().under(str(at))
        return state

    def restore(self, state: State) -> None:
        self.encoder = restore_encoder(state.part("encoder"))
        names = enumerate(state.values["domains"])
        self.domains = {name: Catalogue.from_state(state.part(str(at))) for at, name in names}

    def _encode(self, request: Request) -> Encode:
        return partial(meanings_of, encoder=self.encoder, request=request)

    def _layout(self, domain: str, request: Request) -> Layout:
        options, encode = cast(ThemeSettings, request.options), self._encode(request)
        if (key := (domain, options.model_dump_json())) not in self._layouts:
            catalogue = as_named(self.domains.get(domain, Catalogue()), encode)
            described = encode(pd.Series(list(options.described()), dtype=str))
            self._layouts[key] = Layout.of(domain, catalogue, described, options)
        return self._layouts[key]

    def _sample(self, reviews: pd.DataFrame, request: Request) -> Sample:
        opinions = opinions_of(reviews, request, CONFIDENCE_TO_FIND)
        meanings = meanings_of(opinions["text"], self.encoder, request)
        return Sample.of(reviews, opinions, meanings, self.encoder.knows_negation)

    def _with_outbreaks(
        self, known: Catalogue, reviews: pd.DataFrame, request: Request
    ) -> Catalogue:
        ordered = reviews.sort_values(["posted_at", "text_hash", "review_id"], na_position="first")
        latest = self._sample(ordered.drop_duplicates("review_id")[-LATEST_REVIEWS:], request)
        return discovery.with_outbreaks(known, latest, self._encode(request))

    def _carry_over(self, domain: str, sample: Sample, request: Request) -> tuple[Catalogue, Array]:
        """This model's catalogue with its themes in the sample's space, and its points' labels."""
        catalogue = self.domains[domain]
        own = replace(sample, meanings=meanings_of(sample.table["text"], self.encoder, request))
        labels, themes = catalogue.centres.label(own), catalogue.themes
        loose = grouping.nearest(own.meanings.subject @ themes.centres.T, gathering.MEMBER_COSINE)
        homes = np.array([*(themes.names.index(each.theme) for each in catalogue.points), -1])
        members = np.where(labels >= 0, homes[labels], loose)
        sums = grouping.sums_by(members, sample.meanings.subject, len(themes.names))
        sizes = sample.reviews_of(members, len(themes.names)).tolist()
        themes = replace(themes, reviews=sizes, centres=unit(sums))
        return replace(catalogue, themes=themes), labels


def _by_domain(reviews: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """The items take turns, so that any first part of a domain's rows holds its small items too."""
    # The order of the texts' hashes is a shuffle that is always the same.
    ordered = reviews.drop_duplicates("review_id").sort_values(["text_hash", "review_id"])
    for name, rows in ordered.groupby(["domain", "text_hash"]).head(MOST_COPIES).groupby("domain"):
        turn = rows.groupby("item_id").cumcount().to_numpy()
        yield str(name), rows.iloc[turn.argsort(kind="stable")[:MAX_REVIEWS]]
