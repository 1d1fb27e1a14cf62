"""OpenCode's reader, in what the traces do not show."""

from pathlib import Path

import pytest

from claude_status.agents import specs
from claude_status.restore import modes
from support.readers import Agent


def test_opencode_counts_a_second_conversation_as_background_work():
    agent = Agent("opencode")
    for session in ("a", "b", "a"):
        agent.hook("session.status", root=session, session=session, status="busy")
    assert agent.reader.session_id == "b"
    assert agent.hook("session.status", root="b", session="b", status="idle") == "shells"
    agent.hook("session.status", root="a", session="a", status="idle")
    assert agent.wait(1) == "done"


def test_a_subagent_that_has_ended_does_not_outlast_the_turn_that_it_starts():
    agent = Agent("opencode")
    for step in ("a busy", "child busy", "a idle", "child idle", "a busy"):
        session, status = step.split()
        assert agent.hook("session.status", root="a", session=session, status=status) != "done"
    assert agent.hook("session.status", root="a", session="a", status="idle") == "done"


@pytest.mark.parametrize(
    ("agent", "file", "mode"),
    [
        ("opencode", "at_rest.done.80", "build"),
        ("opencode", "at_rest.v2_done.200", "build"),
        ("kilo", "at_rest.done.200", "code"),
    ],
)
def test_the_mode_is_read_off_the_real_prompt_box(agent, file, mode):
    screen = (Path(__file__).parents[2] / f"screens/{agent}/{file}.txt").read_text("utf-8")
    assert modes.on_screen(specs()[agent].resume, screen) == [mode, "asks"]
