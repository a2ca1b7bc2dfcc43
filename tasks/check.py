"""check: quarantines each batch that fails its expectations, and stops if the whole store does."""

import logging
from contextlib import closing

import pandas as pd

from crowdvoice.config.params import Settings
from crowdvoice.config.stages import CheckSettings
from crowdvoice.core.errors import RunFailedError
from crowdvoice.core.hashing import hash_values
from crowdvoice.core.progress import track
from crowdvoice.core.workspace import Workspace
from crowdvoice.store.journal import part_stamp
from crowdvoice.tasks.storage.code_hashes import code_hash
from crowdvoice.tasks.validation.drift import find_alerts, find_field_loss, usual_text_share
from crowdvoice.tasks.validation.expectations import (
    check_batch,
    check_fields,
    check_store,
    suspect_copies,
)
from crowdvoice.tasks.validation.measuring import Measured, measure_parts, rows_in
from crowdvoice.tasks.validation.verdicts import (
    BatchVerdict,
    Verdicts,
    describe_failures,
    read_releases,
    save_accepted,
)

log = logging.getLogger(__name__)

SOURCES_NAMED = 3
CHECKING_CODE = ["tasks/check.py", "tasks/validation"]


def run(workspace: Workspace, settings: Settings) -> None:
    limits = settings.pipeline.checks
    basis = hash_values(limits.model_dump(), code_hash(*CHECKING_CODE))
    last = Verdicts.load(workspace)
    seen = {batch.stamp for batch in last.batches}
    batches = _judge_parts(workspace, last, limits, basis)
    accepted = [batch for batch in batches if batch.passed]
    summaries = [(batch.texts, batch.commonest_text, batch.copies) for batch in accepted]
    whole = pd.DataFrame(summaries, columns=["texts", "commonest_text", "copies"])
    imports = sorted(path.stem for path in workspace.raw.glob("imports/*.parquet"))
    verdicts = Verdicts(
        basis=basis, batches=batches, store=check_store(whole, limits), imports=imports
    )
    verdicts.save(workspace)

    for batch in verdicts.quarantined:
        log.warning("quarantined %s", batch.describe())
    for alert in (x for batch in accepted if batch.stamp not in seen for x in batch.alerts):
        log.warning("%s", alert.finding)
    if not verdicts.store_passed:
        raise RunFailedError(
            f"The store failed its checks: {describe_failures(verdicts.store)}. Add reviews with "
            "`crowdvoice import FILE`, or change the limit under `checks` in params.yaml."
        )
    items = sorted(path.stem for path in workspace.raw.glob("items/*.parquet"))
    save_accepted(workspace, {"reviews": [batch.part for batch in accepted], "items": items})
    log.info("%d of %d batches passed", len(accepted), len(batches))


def _judge_parts(
    workspace: Workspace, last: Verdicts, limits: CheckSettings, basis: str
) -> list[BatchVerdict]:
    releases = read_releases(workspace)
    known = {batch.part: batch for batch in last.batches if last.basis == basis}
    # Drift is judged on arrival. A new release or limit must not take published rows away.
    settled = {batch.stamp: batch.alerts for batch in last.batches if batch.passed}
    # A part whose rows were all removed gets no verdict.
    paths = [
        x for x in sorted(workspace.raw.glob("reviews/*.parquet")) if x.stem in known or rows_in(x)
    ]
    batches: list[BatchVerdict] = []
    with closing(measure_parts([x for x in paths if x.stem not in known])) as measured:
        for path in track(paths, "batches"):
            is_settled = part_stamp(path.stem) in settled
            batch = known.get(path.stem) or _judge(next(measured), limits, batches, is_settled)
            released = batch.stamp in releases
            passed = released or all(check.passed for check in batch.checks)
            alerts = settled.get(batch.stamp, batch.alerts)
            batches.append(
                batch.model_copy(update={"passed": passed, "released": released, "alerts": alerts})
            )
    return batches


def _judge(
    measured: Measured, limits: CheckSettings, before: list[BatchVerdict], is_settled: bool
) -> BatchVerdict:
    path, rows, profiles = measured
    rows["copies"] = suspect_copies(rows)
    checks = check_batch(rows, usual_text_share(profiles, before), limits)
    earlier = [] if is_settled else before
    # A batch that is broken would also have drifted, and that would hide the cause.
    if all(check.passed for check in checks) and (
        loss := find_field_loss(profiles, earlier, limits)
    ):
        checks += check_fields(loss, limits)
    commonest = rows.loc[rows["copies"] > 0].nlargest(1, "copies")
    return BatchVerdict(
        part=path.stem,
        passed=all(check.passed for check in checks),
        checks=checks,
        sources=sorted(rows["source"].dropna().unique())[:SOURCES_NAMED],
        rows=len(rows),
        texts=int(rows["text"].count()),
        commonest_text=str(commonest["text"].iloc[0]) if len(commonest) else None,
        copies=int(commonest["copies"].sum()),
        profiles=profiles,
        alerts=find_alerts(profiles, earlier, limits),
    )
