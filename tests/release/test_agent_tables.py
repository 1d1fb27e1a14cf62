"""The docs agree with the specs. Running agent_tables.py rewrites their tables."""

import pytest

from claude_status.agents import built_in
from release.agent_tables import DOCS, PAGES, STATE_HEADINGS, WORK_WORDS


@pytest.mark.parametrize("name", PAGES)
def test_the_tables_of_agents_are_current(name):
    page = (DOCS / name).read_text()
    assert page == PAGES[name](page)


@pytest.mark.parametrize("name", built_in())
def test_a_spec_names_only_states_that_the_table_has(name):
    manual = built_in()[name].manual
    assert {*manual.shows.split(), *manual.notes} <= {*STATE_HEADINGS, *WORK_WORDS}
