"""When a badge is drawn, on a played clock. The pause is made long, as it is with many agents."""

import pytest

from claude_status.features import badges
from support.played import PlayedMachine
from support.played_agent import PlayedAgent

PAUSE = 1.0


@pytest.fixture
def machine(monkeypatch):
    monkeypatch.setattr(badges, "_PAUSE_PER_AGENT", PAUSE)
    with PlayedMachine() as machine:
        machine.tracker.features.append(badges.Badges(machine.tracker))
        yield machine


def drawn(machine):
    """The states that the window was given, in order."""
    words = [word for call in machine.tmux.calls for word in call]
    return [value for name, value in zip(words, words[1:]) if name == "@_claude_window"]


def test_a_new_state_does_not_wait_behind_a_routine_paint(machine):
    agent = PlayedAgent.in_pane(machine).prompt()
    machine.wait(2 * PAUSE)
    machine.tracker.features[0].on_rows()
    machine.settle()
    agent.finish()
    assert drawn(machine)[-1] == "done"


def test_states_that_follow_within_the_pause_are_drawn_as_one(machine):
    agent = PlayedAgent.in_pane(machine).prompt()
    machine.wait(2 * PAUSE)
    agent.finish()
    machine.tmux.calls.clear()
    agent.prompt().ask()
    assert drawn(machine) == []
    machine.wait(PAUSE)
    assert drawn(machine) == ["question"]
