import re

import pytest

from tests.manual import api_page, consoles, reference, settings_page
from tests.pages import PAGES, ROOT

STALE = "out of date: run scripts/update-docs, and read the diff"


@pytest.mark.parametrize("name", reference.GENERATED)
def test_the_reference_is_what_the_code_says(name):
    assert PAGES[name] == reference.page(name), STALE


@pytest.mark.slow
@pytest.mark.parametrize("name", consoles.WITH_CONSOLES)
def test_a_page_shows_what_its_commands_print(project, name):
    assert PAGES[name] == consoles.rerun(name, project), STALE


def test_the_settings_page_lists_the_variables_that_the_source_names():
    files = [file for folder in api_page.SOURCES.values() for file in (ROOT / folder).rglob("*.py")]
    named = {name for file in files for name in re.findall(r"\bAGENTLOG(?:_[A-Z]+)*\b", file.read_text())}
    assert named == {*settings_page.VARIABLES, *settings_page.INTERNAL}
