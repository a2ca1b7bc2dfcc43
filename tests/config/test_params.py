import re
from pathlib import Path

import pytest

from crowdvoice import UserError
from crowdvoice.config.params import PipelineSettings, load_settings, read_yaml
from crowdvoice.config.params_file import (
    add_missing_sections,
    render_params,
    renew_released_defaults,
)
from crowdvoice.models.catalogue import CAPABILITIES
from crowdvoice.sample.sources import SAMPLE_SOURCES

CHECKOUT = Path(__file__).parents[2]


def load(tmp_path, text, encoding="utf-8"):
    (tmp_path / "params.yaml").write_bytes(text.encode(encoding))
    return load_settings(tmp_path / "params.yaml")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("digets: {}", "unknown setting 'digets'. Did you mean 'digest'?"),
        ("digest: {wrods: 5}", "digest: unknown setting 'wrods'. Did you mean 'words'?"),
        ("digest: {paper: {round: 5}}", "digest.paper: unknown setting 'round'. Did you mean"),
        ("digest: {methods: [lexrnk]}", "no method 'lexrnk'. Did you mean 'lexrank'?"),
        ("digest: {champion: best}", "no method 'best'"),
        ("digest: {words: many}", "digest.words: Input should be a valid integer"),
        ("digest: {ratio: 20}", "digest.ratio: Input should be less than or equal to 1, not 20"),
        ("digest: 70", "digest: needs indented"),
        ("training: {device: gpu}", "training.device: Input should be 'auto', 'cpu' or 'cuda'"),
        ("schedules: {timezone: CEST}", "schedules.timezone: 'CEST' is not a time zone"),
        ("inboxes: [{folder: in, map: {txt: Body}}]", "'txt' is not a field. Did you mean 'text'"),
        ("inboxes: [{folder: in}, {folder: in/de}]", "in/de is also read as part of in"),
        ("seed: 1\nseed: 2", "line 2: `seed` is given twice"),
        ("embed:\n\twindow: 3", "line 2"),
        ("- seed", "must hold `name: value` lines"),
    ],
)
def test_a_mistake_is_named_with_its_place(tmp_path, text, message):
    with pytest.raises(UserError, match=f"params.yaml.*{re.escape(message)}"):
        load(tmp_path, text)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_the_written_file_holds_the_defaults_however_it_is_saved(tmp_path, encoding):
    settings = load(tmp_path, render_params(SAMPLE_SOURCES).replace("\n", "\r\n"), encoding)
    assert settings.pipeline == PipelineSettings(sources=SAMPLE_SOURCES)
    assert settings.capabilities["digest"].options == CAPABILITIES["digest"].Settings()


@pytest.mark.parametrize("text", ['{"seed": 7}', "  seed: 7", "---\nseed: 7\n...\n", "seed: 7"])
def test_missing_sections_are_added_however_the_file_is_written(tmp_path, text):
    load(tmp_path, text)
    add_missing_sections(tmp_path / "params.yaml")
    params = read_yaml(tmp_path / "params.yaml")
    assert (params["seed"], params["retries"]["count"]) == (7, 2)


def test_an_address_in_brackets_needs_no_quotes(tmp_path):
    """With ruamel.yaml's optional C parser installed, DVC would refuse it too."""
    (tmp_path / "params.yaml").write_text("urls: [https://shop.test/reviews?page=1]\n")
    assert read_yaml(tmp_path / "params.yaml") == {"urls": ["https://shop.test/reviews?page=1"]}


def test_the_released_defaults_are_renewed_once_unless_the_owner_chose_the_methods(tmp_path):
    path = tmp_path / "params.yaml"
    released = 'themes:\n  methods: ["subjects", "nouns"]\n  min_confidence: 0.6\n  count: 9\n'
    for own in (released.replace(', "nouns"', ""), f"{released}opinions:\n"):
        path.write_text(own)
        renew_released_defaults(path)
        assert path.read_text() == own
    path.write_text(released)
    renew_released_defaults(path)
    options = load_settings(path).capabilities["themes"].options
    assert (options.methods, options.min_confidence, options.count) == (["points"], 0.4, 9)


def test_the_graph_lists_every_capability_after_its_needs():
    listed = read_yaml(CHECKOUT / "dvc.yaml")["vars"][0]["capabilities"]
    assert listed == {
        name: {
            "needs": f"data/scores/{each.needs[-1]}" if each.needs else "data/snapshot",
            "model": f"data/registry/{each.needs[-1]}" if each.needs else "data/snapshot",
            "uses": f"models/{each.uses[0] if each.uses else name}",
        }
        for name, each in CAPABILITIES.items()
    }
