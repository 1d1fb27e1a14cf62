"""A restart would wait for ever on an agent whose prompt box we cannot find."""

from pathlib import Path

import pytest

from claude_status.agents import built_in
from claude_status.agents.user import ini
from claude_status.cli.views.unsent import unsent_text
from support import manual

SCREENS = Path(__file__).resolve().parents[2] / "screens"
AT_REST = [
    file
    for agent in built_in()
    for sign in ("at_rest", "failed", "interrupted")
    for file in SCREENS.glob(f"{agent}/{sign}.*")
]
LINE = "─" * 40
PI = f"{LINE}\n{{}}\n{LINE}\n~/project (master)\n↑100 ↓10 0.1%/128k (auto)  mock"
OMP = " π > mock > project ▶─0.1%───128K─\n╰─ {}"


@pytest.mark.parametrize("file", sorted(AT_REST), ids=lambda f: f"{f.parent.name}/{f.name}")
def test_each_agent_at_rest_has_a_box(file):
    screen = file.read_text(encoding="utf-8").rstrip("\n")
    assert unsent_text(file.parent.name, screen) is not None


@pytest.mark.parametrize(("agent", "screen"), [("pi", PI), ("omp", OMP)])
@pytest.mark.parametrize("typed", ["", "half", "two\nlines"])
def test_a_rule_reads_an_unusual_box(agent, screen, typed):
    assert unsent_text(agent, screen.format(typed)) == typed


@pytest.mark.parametrize(
    ("prompt", "has_text"),
    [("diff> ", False), ("diff> half", True), ("diff multi> half\ndiff multi> ", True)],
)
def test_the_manuals_rule_reads_aiders_prompt(prompt, has_text):
    its_rules = ini.parse("aider", manual.AIDER, built_in(), []).screen
    text = rules.plain(f"{LINE}\ndiff> earlier\nAn answer.\n{LINE}\napp.py\n{prompt}")
    assert (rules.draft(its_rules, text) != "") == has_text
