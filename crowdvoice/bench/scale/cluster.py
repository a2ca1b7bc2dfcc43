"""The part of `bench scale` that times the prepare stage on Dask."""

import shutil
from dataclasses import replace
from functools import partial

from crowdvoice.bench.scale.methods import timed
from crowdvoice.config.params import load_settings
from crowdvoice.config.stages import ClusterSettings
from crowdvoice.core.language import detect_language
from crowdvoice.core.text import analyse
from crowdvoice.core.workspace import Workspace
from crowdvoice.tasks import prepare
from crowdvoice.tasks.execution.cluster import local_cluster


def prepare_seconds(workspace: Workspace, workers: int) -> float:
    """On a cluster that is up already, and has loaded the tagger and the language classifier."""
    settings = load_settings(workspace.params)
    with local_cluster(workers) as cluster, cluster.get_client() as client:
        client.run(_warm_up)
        there = {"cluster": ClusterSettings(address=cluster.scheduler_address)}
        shutil.rmtree(workspace.prepared)
        settings = replace(settings, pipeline=settings.pipeline.model_copy(update=there))
        return timed(partial(prepare.run, workspace, settings))[1]


def _warm_up() -> None:
    analyse(text := "Warm", detect_language(text))
