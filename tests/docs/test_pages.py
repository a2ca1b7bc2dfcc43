"""The manual agrees with the code: its links, commands, settings and columns."""

import re

import pytest
import typer
from ruamel.yaml import YAML

from crowdvoice.cli.app import app
from crowdvoice.config.params import parse_settings
from crowdvoice.core.schema import ITEM_SCHEMA, REVIEW_SCHEMA
from crowdvoice.models.catalogue import CAPABILITIES
from crowdvoice.tasks.maintenance.dvc_yaml import CODE_FOLDERS
from crowdvoice.trends.changes import CHANGES_SCHEMA
from crowdvoice.trends.counts import COUNTS_SCHEMA
from crowdvoice.trends.points import POINTS_SCHEMA
from tests.docs.make_reference import generated_files, leaves
from tests.docs.manual import CHECKOUT, PAGES, blocks, crowdvoice_commands, prose_of, text_of


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.M)
    return {re.sub(r"[^\w\- ]", "", each.lower()).replace(" ", "-") for each in headings}


def test_every_link_leads_to_a_file_and_a_heading():
    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose_of(page)):
            target = (CHECKOUT / page).parent / path if path else CHECKOUT / page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append(f"{page}: {path}#{anchor}")
    assert broken == []


def test_every_page_that_the_code_names_is_there():
    sources = (path for folder in CODE_FOLDERS for path in (CHECKOUT / folder).rglob("*.py"))
    named = {page for path in sources for page in re.findall(r"docs/[\w/-]+\.md", text_of(path))}
    assert named and named <= set(PAGES)


def test_the_readme_leads_to_every_page():
    linked = set(re.findall(r"\]\((docs/[^)#]*\.md)", text_of("README.md")))
    assert linked == {page for page in PAGES if page.startswith("docs/")}


def test_every_command_is_one_that_the_program_takes():
    known = dict(leaves("crowdvoice", typer.main.get_command(app)))
    shown = [words for page in PAGES for words in crowdvoice_commands(page)]
    assert shown
    for words in shown:
        length = 2 if " ".join(words[:2]) in known else 3
        known[" ".join(words[:length])].make_context("crowdvoice", words[length:])


def test_every_example_of_settings_is_valid():
    shown = [block for page in PAGES for language, block in blocks(page) if language == "yaml"]
    assert shown
    for block in shown:
        parse_settings(YAML(typ="safe").load(block))


def test_what_is_made_from_the_code_is_up_to_date():
    stale = [path for path, text in generated_files().items() if text != text_of(path)]
    assert not stale, "run `make docs`"


@pytest.mark.parametrize(
    ("table", "columns"),
    {
        "reviews": [*REVIEW_SCHEMA.names, "duplicate_of"],
        "items": [*ITEM_SCHEMA.names, "reviews"],
        "points": POINTS_SCHEMA.names,
        "theme_counts": COUNTS_SCHEMA.names,
        "changes": CHANGES_SCHEMA.names,
        **{name: each.schema.names for name, each in CAPABILITIES.items()},
    }.items(),
)
def test_the_reference_describes_each_column_of_each_table(table, columns):
    section = prose_of("docs/reference/tables.md").split(f"\n## {table}\n")[1].split("\n## ")[0]
    first_cells = " ".join(re.findall(r"^\| (`.*?) \|", section, re.M))
    assert sorted(re.findall(r"`(\w+)`", first_cells)) == sorted(columns)
