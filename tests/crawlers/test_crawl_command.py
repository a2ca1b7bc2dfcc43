"""`crowdvoice crawl`, and mistakes in a source's settings."""

import json

import pytest
from typer.testing import CliRunner

from crowdvoice.cli.app import app
from crowdvoice.config.section import parse_section
from crowdvoice.config.sources import Source
from crowdvoice.core.errors import RunFailedError, UserError
from crowdvoice.store.journal import Store
from tests.crawlers import pages
from tests.crawlers.loopback import stored_rows

SAMPLE_URL = "sample:/api/works"


def crawl(workspace, *arguments):
    return CliRunner().invoke(app, ["crawl", *arguments, "-w", str(workspace.root)])


@pytest.mark.slow
def test_settings_come_from_flags(workspace, serve_routes):
    site = serve_routes({"/c": json.dumps({"list": [{"key": "007", "said": "NA"}]})})
    settings = ["api.comments.rows=list", "api.comments.id=key", "api.comments.text=said"]
    settings += ["work.song=1989", "work.grade=3", "delay_seconds=0"]
    flags = [f"--set={setting}" for setting in settings]
    result = crawl(workspace, "karaoke", f"{site.origin}/c", "--domain", "songs", *flags)
    assert result.output == f"karaoke {site.origin}/c: 1 page, 1 new, 0 known; finished\n"
    (row,) = stored_rows(workspace)
    assert (row["review_id"], row["text"], row["domain"], row["grade"]) == ("007", "NA", "songs", 3)
    assert Store(workspace).items()["song"].to_pylist() == ["1989"]


@pytest.mark.slow
def test_a_failed_address_fails_the_command_after_the_others_are_stored(
    workspace, serve_routes, capfd
):
    site = serve_routes({"/dp/B0BLOCKED1": pages.ROBOT_CHECK})
    urls = [f"{site.origin}/dp/B0BLOCKED1", "sample:/dp/B0SAMPLE04"]
    result = crawl(workspace, "amazon", *urls, "--set", "delay_seconds=0")
    assert isinstance(result.exception, RunFailedError) and "1 of 2" in str(result.exception)
    assert "FAILED, robot check" in result.output
    assert len(stored_rows(workspace)) == 2
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["skytracks", SAMPLE_URL], "'amazon', 'appstore', 'skytrax' or 'karaoke'"),
        (["skytrax", "fjord-air"], "not a web address"),
        (["skytrax", "B0SAMPLE01"], "not a web address"),
        (["amazon", "file:///page.html"], "crowdvoice import"),
        (["amazon", "http://127.0.0.1:port/"], "not a web address"),
        (["amazon", "http://me:secret@127.0.0.1/"], "never sign in"),
        (["amazon", SAMPLE_URL, "--preset", "sample"], "for the karaoke spider"),
        (["amazon", SAMPLE_URL, "--max-pages", "0"], "max_pages"),
        (["amazon", SAMPLE_URL, "--set", "delay_secs=1"], "Did you mean 'delay_seconds'"),
        (["amazon", SAMPLE_URL, "--set", "retries"], "NAME=VALUE"),
        (["amazon", SAMPLE_URL, "--set", "workspace=x"], "cannot give the workspace"),
        (["amazon", SAMPLE_URL, "--domain", "a", "--set", "domain.b=c"], "already given"),
        (["karaoke", SAMPLE_URL], "--preset"),
        (["karaoke", SAMPLE_URL, "--preset=sample", "--set=work.grade=1"], "list many"),
        (["karaoke", SAMPLE_URL, "--preset=sample", "--set=api.comments.id=a-"], "JMESPath"),
        (["karaoke", SAMPLE_URL, "--preset=netease", "--set=api.work_id_pattern=x"], "one group"),
        (["karaoke", SAMPLE_URL, "--set=api.comments.rows=a"], "api.comments.id: is required"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(workspace, arguments, message):
    error = crawl(workspace, *arguments).exception
    assert isinstance(error, UserError) and message in str(error)
    assert "secret" not in str(error)
    assert not workspace.journal.exists() and not workspace.local.exists()


def test_a_preset_is_changed_one_setting_at_a_time():
    changes = {"comments": {"paging": {"parameter": "skip"}}}
    given = {"spider": "karaoke", "urls": [SAMPLE_URL], "preset": "netease", "api": changes}
    source = parse_section(Source, given)
    comments = source.karaoke_api().comments
    assert (comments.paging.parameter, comments.paging.style) == ("skip", "offset")
    assert parse_section(Source, source.model_dump()) == source
