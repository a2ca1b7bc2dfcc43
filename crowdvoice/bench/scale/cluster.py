"""The part of `bench scale` that times stages on Dask."""

import shutil
from dataclasses import replace
from functools import partial

from crowdvoice.bench.scale.peers import seconds_of
from crowdvoice.config.params import load_settings
from crowdvoice.config.stages import ClusterSettings
from crowdvoice.core.language import detect_language
from crowdvoice.core.text import analyse
from crowdvoice.core.workspace import Workspace
from crowdvoice.models.catalogue import CAPABILITIES
from crowdvoice.tasks import prepare, score
from crowdvoice.tasks.execution.cluster import local_cluster
from crowdvoice.tasks.execution.job import Job

SCORED = "opinions"


def stage_seconds(workspace: Workspace, workers: int) -> dict[str, float]:
    """On a cluster that is up already, and has loaded the tagger and the language classifier."""
    settings = load_settings(workspace.params)
    with local_cluster(workers) as cluster, cluster.get_client() as client:
        client.run(_warm_up)
        there = {"cluster": ClusterSettings(address=cluster.scheduler_address)}
        shutil.rmtree(workspace.prepared)
        shutil.rmtree(workspace.scores(SCORED))
        settings = replace(settings, pipeline=settings.pipeline.model_copy(update=there))
        job = Job(workspace, settings, CAPABILITIES[SCORED])
        return {
            "prepare": seconds_of(partial(prepare.run, workspace, settings)),
            f"score@{SCORED}": seconds_of(partial(score.run, job)),
        }


def _warm_up() -> None:
    analyse(text := "Warm", detect_language(text))
